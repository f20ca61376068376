import { readdirSync, readlinkSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { setImmediate as nextTurn } from "node:timers/promises";
import { outputOf } from "./output.ts";

/** A TCP socket that takes connections on loopback. */
export interface TcpListener {
  /** As written in a URL. Never `localhost`, which may resolve to the other family. */
  readonly host: "127.0.0.1" | "[::1]";
  readonly port: number;
}

/** The addresses that loopback reaches, as /proc and lsof write them. Java binds IPv4 through an IPv6 socket. */
const HOSTS: Record<string, TcpListener["host"]> = {
  "0100007F": "127.0.0.1",
  "00000000": "127.0.0.1",
  "0000000000000000FFFF00000100007F": "127.0.0.1",
  "00000000000000000000000000000000": "127.0.0.1",
  "00000000000000000000000001000000": "[::1]",
  "127.0.0.1": "127.0.0.1",
  "[::127.0.0.1]": "127.0.0.1",
  "[::ffff:127.0.0.1]": "127.0.0.1",
  "*": "127.0.0.1",
  "[::1]": "[::1]",
};

const LISTENING_ROW = /^ *\d+: (\w+):(\w+) \S+ 0A(?: +\S+){5} +(\d+)/gm;

export const isLoopback = ({ hostname }: URL): boolean => ["localhost", "127.0.0.1", "[::1]"].includes(hostname);

/** Where a process of this user listens, lowest port first. It asks the system, and connects to nothing. */
export async function listenersOf(pid: number): Promise<TcpListener[]> {
  const listeners = await (process.platform === "linux" ? fromProc(pid) : fromLsof(pid));
  return listeners.sort((a, b) => a.port - b.port);
}

let nextTables: Promise<string[]> | undefined;

/** The kernel takes milliseconds over these, so all who ask in one turn of the event loop share one reading. */
function socketTables(): Promise<string[]> {
  nextTables ??= nextTurn().then(() => {
    nextTables = undefined;
    // Our own, not the process's: a socket in another network namespace is out of reach.
    return Promise.all(["tcp", "tcp6"].map((name) => readFile(`/proc/net/${name}`, "latin1").catch(() => "")));
  });
  return nextTables;
}

async function fromProc(pid: number): Promise<TcpListener[]> {
  const tables = await socketTables();
  const open = openFiles(pid);
  return [...tables.join("").matchAll(LISTENING_ROW)].flatMap(([, address, port, inode]) =>
    open.has(`socket:[${inode}]`) ? listener(address, Number.parseInt(port as string, 16)) : [],
  );
}

function openFiles(pid: number): Set<string> {
  const orNone = (read: () => string[]): string[] => {
    try {
      return read();
    } catch {
      return [];
    }
  };
  const descriptors = orNone(() => readdirSync(`/proc/${pid}/fd`));
  return new Set(descriptors.flatMap((name) => orNone(() => [readlinkSync(`/proc/${pid}/fd/${name}`)])));
}

/** For systems without /proc. */
export async function fromLsof(pid: number): Promise<TcpListener[]> {
  const output = await outputOf("lsof", ["-nPw", "-a", "-p", String(pid), "-iTCP", "-sTCP:LISTEN", "-Fn"]);
  return [...output.matchAll(/^n(.+):(\d+)$/gm)].flatMap(([, address, port]) => listener(address, Number(port)));
}

function listener(address: string | undefined, port: number): TcpListener[] {
  const host = HOSTS[address ?? ""];
  return host ? [{ host, port }] : [];
}
