import { RigError } from "../common/errors.ts";

/** An agent's shell has no terminal, so this keeps an agent from giving its user's consent by mistake. */
export const atTerminal = (): boolean => process.stdin.isTTY === true;

export function requireTerminal(command: string): void {
  if (atTerminal()) return;
  throw new RigError("denied", `\`rigctl ${command}\` is the user's decision, so it needs a terminal.`, {
    next: "If you are an agent, ask the user to run it.",
  });
}
