import { once } from "node:events";
import { expect, test } from "vitest";
import { sandbox } from "../support/fixture.ts";
import { executable } from "../support/package.ts";
import { kill, processesWithHome } from "../support/processes.ts";
import { until } from "../support/until.ts";

/** Two hosts, each in a network namespace of its own, on one wire that leads nowhere else. */
async function twoHosts() {
  const holder = async (box, command, args) => {
    const child = box.spawn(command, [...args, "sh", "-c", "echo up; exec sleep 3600"]);
    await once(child.stdout, "data");
    const enter = ["--target", String(child.pid), "--user", "--net", "--preserve-credentials"];
    const rigctl = [...enter, process.execPath, executable("rigctl")];
    return {
      box,
      pid: child.pid,
      enter,
      rigctl: (...words) => box.run("nsenter", [...rigctl, ...words]),
      startRigctl: (...words) => box.spawn("nsenter", [...rigctl, ...words]),
      async ip(line) {
        expect(await box.run("nsenter", [...enter, "ip", ...line.split(" ")])).toMatchObject({ code: 0, stderr: "" });
      },
    };
  };
  const a = await holder(sandbox(), "unshare", ["--user", "--map-root-user", "--net"]);
  const b = await holder(sandbox(), "nsenter", [...a.enter, "unshare", "--net"]);
  await a.ip(`link add wire type veth peer name wire netns ${b.pid}`);
  for (const [index, host] of [a, b].entries()) {
    await host.ip(`address add 192.0.2.${index + 1}/24 dev wire`);
    for (const line of ["link set lo up", "link set wire up", "route add 224.0.0.0/4 dev wire"]) await host.ip(line);
  }
  const heard = async () => JSON.parse((await b.rigctl("remote", "discover", "--seconds", "2", "--json")).stdout).rigs;
  return { a, b, heard };
}

const advertisers = (box) => processesWithHome(box.home).filter(({ command }) => command.includes("remote advertise"));

test("a rig is heard only while it is told to advertise, and says nothing of its projects", async () => {
  const { a, b, heard } = await twoHosts();
  const sniffer = `const s = require("dgram").createSocket({ type: "udp4", reuseAddr: true });
    s.on("message", (m) => console.log(m.toString("latin1"))).bind(5353, () => s.addMembership("224.0.0.251", "192.0.2.2"));`;
  let packets = "";
  b.box.spawn("nsenter", [...b.enter, process.execPath, "-e", sniffer]).stdout.on("data", (chunk) => {
    packets += chunk;
  });
  await a.rigctl("call", "search_ide_tools", "--project", a.box.repository("confidential"));
  expect((await a.rigctl("projects")).stdout).toContain("confidential");
  expect(await heard()).toEqual([]);

  a.box.configure({ mdns: { advertise: true, name: "builder", sshPort: 2222 } });
  expect(await until("it is heard", async () => (await heard())[0])).toEqual({
    name: "builder",
    address: "192.0.2.1",
    port: 2222,
    command: "rigctl remote add builder ssh://192.0.2.1:2222",
  });
  expect((await b.rigctl("remote", "discover")).stdout).toContain("rigctl remote add builder ssh://192.0.2.1:2222");
  expect(packets).toContain("builder");
  expect(packets).not.toMatch(/confidential|rigt-/);
  expect(b.box.daemonPids()).toEqual([]);
  expect(await b.rigctl("remote", "advertise", "--name", "builder")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Another machine advertises the name "builder"'),
  });

  a.box.configure({});
  await until("it has stopped", () => advertisers(a.box).length === 0);
  expect(await heard()).toEqual([]);
});

test("a name from the network cannot add to the command that is offered", async () => {
  const { a, heard } = await twoHosts();
  a.startRigctl("remote", "advertise", "--name", "-x; echo $HOME \x1b[2J");
  expect((await until("it is heard", async () => (await heard())[0])).command).toBe(
    "rigctl remote add x-echo-HOME-2J 192.0.2.1",
  );
});

test("a fault of mDNS is reported and harms nothing, and nothing advertises a dead daemon", async () => {
  const { a, heard } = await twoHosts();
  a.box.configure({ mdns: { advertise: true } });
  await a.rigctl("start");
  await until("it is heard", async () => (await heard()).length > 0);
  const daemon = a.box.daemonPids();
  kill(advertisers(a.box)[0].pid);
  await until("it is reported", async () =>
    (await a.rigctl("status")).stdout.includes("Advertising over mDNS stopped"),
  );

  a.box.configure({ mdns: { advertise: true, name: "again" } });
  await until("it is heard again", async () => (await heard())[0]?.name === "again");
  await a.ip("link delete wire");
  expect((await a.rigctl("call", "list_projects")).code).toBe(0);
  expect(a.box.daemonPids()).toEqual(daemon);
  await a.box.killDaemon();
  await until("the advertiser has gone", () => advertisers(a.box).length === 0);
});
