import { RigError } from "../../../common/errors.ts";
import type { Backend } from "../../model/backend.ts";

/** The language servers of all projects, as the one backend that takes any folder. Only the code tools use it. */
export const headlessBackend: Backend = {
  name: "headless",
  kind: "headless",
  product: "language servers",
  state: "ready",
  projects: [],
  servesAnyFolder: true,
  tools: [],
  async call({ tool }) {
    throw new RigError("tool_unavailable", `The language servers do not offer ${tool}.`, { next: "Use a code tool." });
  },
};
