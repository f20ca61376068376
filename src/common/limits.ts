const MIB = 1024 * 1024;

/** Every stated limit on calls. docs/daemon.md lists them. */
export const LIMITS = {
  requestBytes: 16 * MIB,
  requestDepth: 64,
  callsPerAgent: 256,
  /** Requests of every kind, such as waits for a job and reads of resources. */
  requestsPerAgent: 4096,
  /** Clients drop the connection on a line over 10 MiB, so a larger result goes to a file. */
  inlineResultBytes: 8 * MIB,
  backendMessageBytes: 256 * MIB,
  /** Unread output past which an agent's requests wait and its results go to files. */
  agentBacklogBytes: 32 * MIB,
} as const;

export function mebibytes(bytes: number): string {
  return `${Math.round(bytes / MIB)} MiB`;
}
