import type { EventEmitter } from "node:events";
import { isIP } from "node:net";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { Bonjour, type Service } from "bonjour-service";
import { deferred, within } from "../../common/async.ts";
import { messageOf, RigError } from "../../common/errors.ts";

const SERVICE_TYPE = "rig";
/** The format of the advertisement. It is all that the TXT record holds. */
const TXT = { v: "1" };
const ASK_EVERY_MS = 1000;
const PUBLISH_MS = 10_000;
const GOODBYE_MS = 1000;
const MAX_HEARD = 200;

export interface Heard {
  name: string;
  address: string;
  port: number;
  command: string;
}

/** Runs `work` with an mDNS socket, and fails it as soon as that socket does. */
async function withBonjour<Value>(work: (bonjour: Bonjour) => Promise<Value>): Promise<Value> {
  const fault = deferred<never>();
  const fail = (cause: unknown): void =>
    fault.reject(
      new RigError("unsupported", `mDNS does not work here: ${messageOf(cause)}.`, {
        next: "Check that the machine is on a network that carries multicast, and may use UDP port 5353.",
      }),
    );
  const bonjour = new Bonjour({}, fail);
  // The library listens to no error of its own socket.
  (bonjour as unknown as { server: { mdns: EventEmitter } }).server.mdns.on("error", fail);
  return Promise.race([work(bonjour), fault.promise]);
}

/** Says that this machine runs rig and takes ssh on `port`, until `stopped` resolves. */
export function advertise(name: string | undefined, port: number, stopped: Promise<unknown>): Promise<void> {
  const instance = name ?? plainName(hostname());
  return withBonjour(async (bonjour) => {
    const host = `${plainName(hostname())}.local`;
    const service = bonjour.publish({ name: instance, host, type: SERVICE_TYPE, port, txt: TXT });
    const up = new Promise((resolve) => service.once("up", () => resolve(true)));
    // A clash of names is only printed, and the service then never comes up.
    if (!(await within(PUBLISH_MS, Promise.race([up, stopped.then(() => true)])))) {
      throw new RigError("conflict", `Another machine advertises the name "${instance}".`, {
        next: 'Choose another with --name, or with "mdns.name" in the config.',
      });
    }
    await stopped;
    await within(GOODBYE_MS, new Promise((resolve) => bonjour.unpublishAll(resolve)));
  });
}

/** The rigs that answer within `ms`. Anyone on the network can answer, so nothing of theirs is passed on unchecked. */
export function discover(ms: number): Promise<Heard[]> {
  return withBonjour(async (bonjour) => {
    const browser = bonjour.find({ type: SERVICE_TYPE });
    // A browser asks only once, and packets get lost.
    const asking = setInterval(() => browser.update(), ASK_EVERY_MS);
    await sleep(ms);
    clearInterval(asking);
    return browser.services
      .slice(0, MAX_HEARD)
      .flatMap(heardFrom)
      .sort((a, b) => a.name.localeCompare(b.name));
  });
}

function heardFrom({ name: claimed, referer, port, txt }: Service): Heard[] {
  const address = referer?.address ?? "";
  if (txt?.v !== TXT.v || isIP(address) !== 4 || !port) return [];
  const name = plainName(claimed);
  const destination = port === 22 ? address : `ssh://${address}:${port}`;
  return [{ name, address, port, command: `rigctl remote add ${name} ${destination}` }];
}

function plainName(text: string): string {
  const [label = ""] = text.split(".");
  return (
    label
      .replace(/[^\w-]+/g, "-")
      .replace(/^[_-]+/, "")
      .slice(0, 40) || "rig"
  );
}
