// The conformance suite speaks only HTTP and calls fixed names. This gives each of its sessions a shim,
// and adds and removes the prefix of the endpoint `a`.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { serveStreamable } from "./serve-mcp.ts";

serveStreamable((link) => {
  const shim = spawn(process.execPath, [process.argv[2]], { stdio: ["pipe", "pipe", "inherit"] });
  let relatedRequestId: unknown;
  link.onmessage = (message) => {
    if (message.method && message.id !== undefined) relatedRequestId = message.id;
    shim.stdin.write(`${JSON.stringify(message).replaceAll('"name":"test_', '"name":"a__test_')}\n`);
  };
  link.onclose = () => shim.stdin.end();
  createInterface(shim.stdout).on("line", (line) => {
    const message = JSON.parse(line.replaceAll('"name":"a__', '"name":"'));
    link.send(message, message.method ? { relatedRequestId } : {}).catch(() => {});
  });
  return link.start();
});
