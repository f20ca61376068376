import type { ControlService } from "../control/service.ts";
import type { Feature } from "../model/host.ts";

/** What one file of this folder contributes to the daemon. */
export interface Part {
  readonly features: readonly Feature[];
  /** Import these lazily: gRPC and protobuf are loaded only when the first command connects. */
  services?(): Promise<ControlService[]>;
}
