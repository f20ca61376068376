import { once } from "node:events";

const SCRIPT = `
const listen = () => new Promise((done) => {
  const server = require("net").createServer().listen(0, "127.0.0.1", () => done(server.address().port));
});
Promise.all([listen(), listen()]).then((ports) => {
  require("net").connect(ports[0], "127.0.0.1", () => console.log(JSON.stringify(ports.sort((a, b) => a - b))));
});`.replaceAll("\n", " ");

/** A process that listens on two loopback ports, and also holds a connection that does not listen. */
export async function startListener(box, env = {}) {
  const child = box.spawn(process.execPath, ["-e", SCRIPT, "--", "-Didea.config.path=/with space"], { env });
  return { child, ports: JSON.parse((await once(child.stdout, "data"))[0]) };
}
