import type { WaitingCall } from "./waiting-call.ts";

export interface ExactScope {
  readonly tool: string;
  readonly project: string;
  readonly share: string;
}

/** The scope of just this call's tool, project and share. Undefined if it would match more. */
export function exactScope({ tool, project, projectPath, share }: WaitingCall): ExactScope | undefined {
  // Another folder can take over a name. A remote's project, as in `box/shop`, is matched by name only.
  const scope = { tool, project: project.includes("/") ? project : projectPath, share };
  // A pattern is trimmed, and would then name another folder.
  const isExact = Object.values(scope).every((name) => !name.includes("*") && name === name.trim());
  return isExact && (scope.project || !project) ? scope : undefined;
}
