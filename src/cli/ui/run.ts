import { spawn } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { inRigHome } from "../../common/home.ts";
import { UsageError } from "../command.ts";
import { connect } from "../daemon.ts";
import { note, print } from "../output.ts";
import { QueueWatch } from "../review/watch.ts";
import { atTerminal } from "../terminal.ts";
import { pageRoutes } from "./routes.ts";
import { listen } from "./server.ts";

export interface PageOptions {
  port?: string;
  open?: boolean;
}

/** Serves the page until the user ends the command. */
export async function servePage({ port = "0", open }: PageOptions): Promise<void> {
  if (!/^\d+$/.test(port) || Number(port) > 65_535) throw new UsageError("--port takes a number up to 65535");
  // Whoever starts this reads the token, so approving needs a terminal here as it does in `rigctl approve`.
  const canApprove = atTerminal();
  const queue = new QueueWatch();
  const url = await listen(Number(port), pageRoutes(queue, canApprove));
  const watching = queue.run(await connect());
  await Promise.race([watching, queue.nextChange()]);
  print(url);
  note("The address holds a secret, so keep it to yourself. Ctrl+C stops the page.");
  if (!canApprove) note("This is not a terminal, so the page can watch and reject but not approve.");
  if (open) openInBrowser(url);
  const stopped = new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, resolve);
  });
  await Promise.race([watching, stopped]);
}

/** Other users can read a command line, so the browser is given a private file that leads on to the address. */
function openInBrowser(url: string): void {
  const file = inRigHome(`ui-${process.pid}.html`);
  writeFileSync(file, `<!doctype html><meta http-equiv="refresh" content="0;url=${url}">`, { mode: 0o600 });
  process.once("exit", () => rmSync(file, { force: true }));
  const failed = (): void => note("No browser could be opened. Open the address yourself.");
  spawn(process.platform === "darwin" ? "open" : "xdg-open", [file], { stdio: "ignore", detached: true })
    .on("error", failed)
    .on("exit", (code) => code && failed());
}
