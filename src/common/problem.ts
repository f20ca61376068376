/** Something that is wrong now, and the step that mends it. Both are whole sentences. */
export interface Problem {
  /** Stable, in snake_case, such as `mcp_server_off`. */
  code: string;
  message: string;
  mend: string;
}
