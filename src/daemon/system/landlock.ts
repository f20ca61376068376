// An executable of its own: `node rig-landlock.cjs READABLE PROGRAM ARGS...`, where READABLE is a JSON list of paths.
// It has the kernel refuse it every other file, and then becomes the program. No privilege is needed.
import { fstatSync, openSync } from "node:fs";
import { libcFunction } from "../../common/libc.ts";

const [CREATE_RULESET, ADD_RULE, RESTRICT_SELF] = [444, 445, 446];
const [ASK_VERSION, PATH_BENEATH] = [1, 1];
const [READ_FILE, READ_DIR, REFER] = [1n << 2n, 1n << 3n, 1n << 13n];
const [O_PATH, F_SETFD, PR_SET_NO_NEW_PRIVS] = [0o10000000, 2, 38];

const createRuleset = libcFunction("long syscall(long, const void *, size_t, unsigned long)");
const addRule = libcFunction("long syscall(long, long, long, const void *, unsigned long)");
const restrictSelf = libcFunction("long syscall(long, long, unsigned long)");
const prctl = libcFunction("int prctl(int, unsigned long, unsigned long, unsigned long, unsigned long)");
const fcntl = libcFunction("int fcntl(int, int, int)");
const execvp = libcFunction("int execvp(const char *, const char **)");

function checked(what: string, result: number | string): number {
  if (typeof result === "number") return result;
  console.error(`${what} failed with ${result}`);
  process.exit(126);
}

function accessRecord(access: bigint, descriptor?: number): Buffer {
  const record = Buffer.alloc(descriptor === undefined ? 8 : 12);
  record.writeBigUInt64LE(access);
  if (descriptor !== undefined) record.writeInt32LE(descriptor, 8);
  return record;
}

function descriptorOf(path: string): number | undefined {
  try {
    return openSync(path, O_PATH);
  } catch {
    return undefined;
  }
}

const [readable = "[]", program = "", ...args] = process.argv.slice(2);
const version = checked("Landlock", createRuleset(CREATE_RULESET, null, 0, ASK_VERSION));
// Unless a rule allows it, no file could be moved to another folder, as compilers do in their caches.
const inFolders = READ_FILE | READ_DIR | (version > 1 ? REFER : 0n);
const ruleset = checked("Landlock", createRuleset(CREATE_RULESET, accessRecord(inFolders), 8, 0));
for (const descriptor of (JSON.parse(readable) as string[]).map(descriptorOf)) {
  if (descriptor === undefined) continue;
  const access = fstatSync(descriptor).isDirectory() ? inFolders : READ_FILE;
  checked("Landlock", addRule(ADD_RULE, ruleset, PATH_BENEATH, accessRecord(access, descriptor), 0));
}
checked("prctl", prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
checked("Landlock", restrictSelf(RESTRICT_SELF, ruleset, 0));
// Node has marked them to be closed at an exec.
for (const descriptor of [0, 1, 2]) fcntl(descriptor, F_SETFD, 0);
checked(program, execvp(program, [program, ...args, null]));
