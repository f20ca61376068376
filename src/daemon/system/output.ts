const TIMEOUT_MS = 5000;
const MAX_OUTPUT_BYTES = 16 * 1024 * 1024;

/** What one of the system's own programs prints, with dates in English and UTC. They fail when they find nothing. */
export function outputOf(program: "ps" | "lsof", args: readonly string[]): Promise<string> {
  const env = { PATH: "/bin:/usr/bin:/usr/sbin", LANG: "en_US.UTF-8", LC_TIME: "C", TZ: "UTC" };
  const { execFile } = process.getBuiltinModule("node:child_process");
  return new Promise((resolve) => {
    execFile(program, args, { env, timeout: TIMEOUT_MS, maxBuffer: MAX_OUTPUT_BYTES }, (_failure, stdout) =>
      resolve(stdout),
    );
  });
}
