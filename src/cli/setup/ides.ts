import type { Problem } from "../../common/problem.ts";
import { IdeService } from "../../gen/rig/v1/ides_pb.ts";
import { connect } from "../daemon.ts";
import { problemOf } from "../problems.ts";
import type { Report } from "./report.ts";

/** Has the daemon provision every installed IDE, or take that back. */
export async function provisionIdes(request: { dryRun: boolean; undo: boolean }): Promise<Report> {
  try {
    const daemon = await connect();
    const { reports } = await daemon.call(IdeService.method.provision, request).finally(() => daemon.close());
    return {
      changes: reports.flatMap(({ product, steps }) =>
        steps.map(({ description, state }) => ({
          subject: product,
          action: state === "waiting" ? `${description}, once it has stopped` : description,
        })),
      ),
      problems: reports.flatMap(({ ide, product, failure }): Problem[] => {
        const mend = `Then run \`rigctl provision ${ide}${request.undo ? " --undo" : ""}\`.`;
        return failure ? [{ code: "provision_failed", message: `${product}: ${failure}`, mend }] : [];
      }),
      remarks: reports.flatMap(({ product, obstacles }) => obstacles.map((obstacle) => `${product}: ${obstacle}`)),
    };
  } catch (error) {
    return { changes: [], problems: [problemOf(error)] };
  }
}
