// Preloaded into a daemon by the fault suite. It counts the file calls of an edit, from its first draft to its
// clearing away, and does what $HOME/fault.json says just before the one that `at` counts to.
import fs from "node:fs";
import Module from "node:module";

const CALLS = "open writeFile fsync ftruncate chmod link unlink symlink rename mkdir rmdir rm".split(" ");
const NEED_ROOM = ["writeFile", "mkdir", "link", "symlink", "fsync"];
const { HOME, NO_EXCHANGE } = process.env;
const real = { ...fs };
const EINVAL = 22;
const descriptors = new Set();
let fault = {};
let steps = 0;
let isInside = false;

const FAULTS = {
  kill(_fault, call, [target, bytes]) {
    if (call === "writeFile") real.writeFileSync(target, bytes.slice(0, bytes.length / 2));
    process.kill(process.pid, "SIGKILL");
  },
  fill(_fault, call, [target, bytes]) {
    if (!NEED_ROOM.includes(call)) return;
    if (call === "writeFile") real.writeFileSync(target, bytes.slice(0, bytes.length / 2));
    throw Object.assign(new Error("ENOSPC: no space left on device, write"), { code: "ENOSPC" });
  },
  /** Notes a file's first line. */
  look({ file }) {
    const [line] = real.existsSync(file) ? real.readFileSync(file, "utf8").split("\n") : ["gone"];
    real.appendFileSync(`${HOME}/looked`, `${line}\n`);
  },
  wipe: ({ file }) => real.rmSync(file, { recursive: true }),
  chmod: ({ file }) => real.chmodSync(file, 0o700),
  link: ({ file, other }) => real.linkSync(file, other),
  append: ({ file, text }) => real.appendFileSync(file, text),
  delete: ({ file }) => real.unlinkSync(file),
  /** As git does it. */
  replace({ file, text }) {
    real.unlinkSync(file);
    real.writeFileSync(file, text, { flag: "wx" });
  },
  overwrite: ({ file, text }) => real.writeFileSync(file, text),
  /** A writer that is slow between its open and its write. */
  appendLate({ file, text }) {
    const descriptor = real.openSync(file, "a");
    setTimeout(() => {
      real.writeSync(descriptor, text);
      real.closeSync(descriptor);
      real.writeFileSync(`${HOME}/appended`, "");
    }, 30);
  },
};

/** The daemon's state and its log are written at times of their own, and must not shift the count. */
const isOfEdit = ([first, second]) =>
  descriptors.has(first) || [first, second].some((path) => /^\/[^\n]*\/(shop\/|edits\b)/.test(String(path)));

function step(call, args) {
  if (isInside || !isOfEdit(args)) return;
  isInside = true;
  try {
    if (call === "mkdir" && String(args[0]).endsWith("/edits")) {
      const next = JSON.parse(real.readFileSync(`${HOME}/fault.json`, "utf8"));
      if (next.round !== fault.round) [fault, steps] = [next, 0];
    }
    if (fault.round === undefined) return;
    real.writeFileSync(`${HOME}/steps`, String(++steps));
    for (const each of fault.faults) if (each.at === steps) FAULTS[each.kind](each, call, args);
  } finally {
    isInside = false;
  }
}

for (const call of CALLS) {
  fs[`${call}Sync`] = (...args) => {
    // The tree's own reads, and the steps inside one call, are not the edit's.
    if (call !== "open" || typeof args[1] === "number") step(call, args);
    const wasInside = isInside;
    isInside = true;
    try {
      const result = real[`${call}Sync`](...args);
      if (call === "open") descriptors[isOfEdit(args) ? "add" : "delete"](result);
      return result;
    } finally {
      isInside = wasInside;
    }
  };
}

// The exchange of two files goes through the C library. With NO_EXCHANGE it fails as it does on NFS, and no lease is given.
const load = Module._load;
Module._load = (name, ...rest) => {
  const loaded = load(name, ...rest);
  if (name !== "koffi") return loaded;
  const func = (prototype) => {
    const bound = loaded.load(null).func(prototype);
    return (...args) => {
      if (prototype.includes("rename"))
        step(
          "exchange",
          args.filter((arg) => typeof arg === "string"),
        );
      if (!NO_EXCHANGE || prototype.includes("xattr")) return bound(...args);
      loaded.errno(EINVAL);
      return -1;
    };
  };
  return { errno: loaded.errno, load: () => ({ func }) };
};
