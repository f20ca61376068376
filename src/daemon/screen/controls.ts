import { RigError } from "../../common/errors.ts";
import { Turns } from "../ides/turns.ts";
import type { Agent } from "../model/agent.ts";

/** An agent looks at a screenshot between two sequences, and must find the window as it left it. */
const KEEP_TURN_MS = 30_000;

/** There is one keyboard, one pointer and one focus, so one agent at a time drives any window. */
export class Controls {
  private holder: Agent | undefined;
  private sequences = 0;
  private lastEndedAt = 0;
  private readonly turns = new Turns();

  /** Refuses another agent than the holder. The holder's own sequences run in order. */
  async take(agent: Agent, work: () => Promise<void>): Promise<void> {
    const { holder } = this;
    const keptMs = holder?.left.aborted ? 0 : this.lastEndedAt + KEEP_TURN_MS - performance.now();
    if (holder && holder !== agent && (this.sequences > 0 || keptMs > 0)) {
      throw new RigError("conflict", `Another agent (${holder.name}) is driving an IDE window.`, {
        next: `Try again once it has sent no input for ${KEEP_TURN_MS / 1000} s.`,
      });
    }
    this.holder = agent;
    this.sequences++;
    try {
      await this.turns.take("input", work);
    } finally {
      this.sequences--;
      this.lastEndedAt = performance.now();
    }
  }
}
