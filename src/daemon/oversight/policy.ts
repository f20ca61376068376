import { Emitter } from "../../common/async.ts";
import type { Rule } from "../../config/sections/policy.ts";
import type { Call } from "../model/call.ts";
import type { Host } from "../model/host.ts";
import type { RouterTool } from "../model/ide-traits.ts";
import type { Allowances } from "./allowances.ts";
import { routedSubjects, routerNamed } from "./router.ts";
import { isLocal, type Matcher, matcherFor, type Subject } from "./scope.ts";

export interface Verdict {
  readonly action: Rule["action"];
  /** What decided, such as `rule 2`. Absent for a read or edit that no rule matches. */
  readonly by?: string;
}

type LiveRule = Verdict & { readonly matches: Matcher; readonly namesShare: boolean };

const UNREMARKABLE: Verdict = { action: "allow" };
const READ_ONLY: Verdict = { action: "deny", by: "the agent's --read-only" };
const THROUGH_SHARE: Verdict = { action: "ask", by: "a share's execute call" };
const NESTED_ROUTER: Verdict = { action: "deny", by: "rules cannot see through a router inside a router" };
const IDE_ASKS: Verdict = { action: "allow", by: "the IDE's own question" };

/** Decides whether a call runs, waits for review, or is refused. */
export class Policy {
  /** A call may be judged differently now. */
  readonly changed = new Emitter();
  private rules: LiveRule[] = [];

  constructor(
    private readonly host: Pick<Host, "settings" | "trust" | "ideTraits">,
    private readonly allowances: Allowances,
  ) {
    this.load();
    host.settings.changed.on(() => this.load());
    allowances.changed.on(() => this.changed.emit());
  }

  judge(call: Call): Verdict {
    if (call.agent.readOnly && call.class !== "read") return READ_ONLY;
    const shared = call.class === "execute" && call.agent.share !== undefined;
    const verdict = this.withAllowances(call, this.byConfig(call, shared), shared);
    const router = verdict.action !== "deny" && routerNamed(this.host.ideTraits.routers, call.tool);
    return router ? this.withRoutedTools(router, call, verdict) : verdict;
  }

  private byConfig(call: Call, shared: boolean): Verdict {
    const rule = this.ruleFor(call);
    if (rule && (!shared || rule.action !== "allow" || rule.namesShare)) return rule;
    if (shared) return THROUGH_SHARE;
    if (call.class !== "execute") return UNREMARKABLE;
    if (call.asksItself) return IDE_ASKS;
    const { preset } = this.host.settings.current.policy;
    const { project } = call;
    const trusted = preset === "trusted" && project && isLocal(project) && this.host.trust.isTrusted(project.path);
    return { action: preset === "never_ask" || trusted ? "allow" : "ask", by: `preset ${preset}` };
  }

  /** A rule against a tool holds inside the router's command line too. Naming a tool there never loosens anything. */
  private withRoutedTools(router: RouterTool, call: Call, verdict: Verdict): Verdict {
    // Only the backend knows the named tool's class, and the call is judged again once it has one.
    if (this.rules.length === 0 || !call.backend) return verdict;
    const subjects = routedSubjects(router, call);
    if (subjects.some(({ tool }) => routerNamed(this.host.ideTraits.routers, tool.toLowerCase()))) return NESTED_ROUTER;
    const verdicts = subjects.map((subject) => {
      const { action, by } = this.withAllowances(subject, this.ruleFor(subject) ?? UNREMARKABLE, false);
      return { action, by: `${by}, for ${subject.tool.slice(0, 100)}` };
    });
    const first = (wanted: Verdict["action"]): Verdict | undefined => verdicts.find(({ action }) => action === wanted);
    return first("deny") ?? first("ask") ?? verdict;
  }

  private withAllowances(subject: Subject, verdict: Verdict, shared: boolean): Verdict {
    const allowance = verdict.action === "ask" && this.allowances.covering(subject, shared);
    return allowance ? { action: "allow", by: `allowance ${allowance.id}` } : verdict;
  }

  private ruleFor(subject: Subject): LiveRule | undefined {
    return this.rules.find(({ matches }) => matches(subject));
  }

  private load(): void {
    this.rules = this.host.settings.current.policy.rules.map((rule, index) => ({
      action: rule.action,
      by: `rule ${index + 1}`,
      matches: matcherFor(rule),
      namesShare: rule.share !== undefined,
    }));
    this.changed.emit();
  }
}
