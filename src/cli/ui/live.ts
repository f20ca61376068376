import { hash } from "node:crypto";
import { statSync } from "node:fs";
import { coalesced, within } from "../../common/async.ts";
import { toRigError } from "../../common/errors.ts";
import { userHome } from "../../common/home.ts";
import { entriesFile } from "../../common/review/call-log/files.ts";
import type { PageCall, PageState } from "../../common/review/page-state.ts";
import type { WaitingCall } from "../../common/review/waiting-call.ts";
import { DaemonService } from "../../gen/rig/v1/daemon_pb.ts";
import { OversightService } from "../../gen/rig/v1/oversight_pb.ts";
import type { QueueWatch } from "../review/watch.ts";

/** A daemon that takes longer over its status counts as hung. */
const HUNG_MS = 4000;
/** After this a page gets the last known status, so that no request holds one of the browser's few connections. */
const FRESH_WITHIN_MS = 200;

/** The state that every open page asks for, again and again. */
export class LiveState {
  private readonly pageCalls = new WeakMap<WaitingCall, PageCall>();
  private serial = 0;
  private status: Pick<PageState, "daemon" | "outage"> | undefined;
  private readonly refresh = coalesced(async () => {
    try {
      this.status = { daemon: await this.daemonState() };
    } catch (error) {
      const { message, next } = toRigError(error);
      this.status = { outage: `${message} ${next}` };
    }
  });

  constructor(
    private readonly queue: QueueWatch,
    private readonly canApprove: boolean,
  ) {}

  /** A waiting call can be large, so those up to the serial `after` go by their serial alone. */
  async read(after: number): Promise<PageState> {
    await (this.status ? within(FRESH_WITHIN_MS, this.refresh()) : this.refresh());
    const calls = [...this.queue.calls.values()].map((call) => this.pageCall(call));
    const log = statSync(entriesFile(), { throwIfNoEntry: false });
    return {
      ...this.status,
      canApprove: this.canApprove,
      userHome: userHome(),
      logRevision: `${log?.ino} ${log?.size}`,
      waiting: calls.map(({ serial }) => serial),
      added: calls.filter(({ serial }) => serial > after),
    };
  }

  private pageCall(call: WaitingCall): PageCall {
    const content = [call.agent, call.share, call.project, call.projectPath, call.tool, call.arguments];
    const known = this.pageCalls.get(call) ?? {
      ...call,
      serial: ++this.serial,
      fingerprint: hash("sha256", JSON.stringify(content)),
    };
    this.pageCalls.set(call, known);
    return known;
  }

  private async daemonState(): Promise<object> {
    const { daemon } = this.queue;
    const [status, { allowances }] = await Promise.all([
      daemon.call(DaemonService.method.status, {}, { timeoutMs: HUNG_MS }),
      daemon.call(OversightService.method.listAllowances, {}, { timeoutMs: HUNG_MS }),
    ]);
    return { ...status, allowances, daemon: { version: status.daemon?.version } };
  }
}
