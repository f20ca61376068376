import type { Problem } from "../../common/problem.ts";
import { IdeService } from "../../gen/rig/v1/ides_pb.ts";
import { connect } from "../daemon.ts";
import { problemOf } from "../problems.ts";
import { NOTHING, type SetupReport } from "./report.ts";

/** Has the daemon provision every installed IDE, or take that back. */
export async function provisionIdes({
  ides,
  dryRun,
  undo,
}: {
  ides: boolean;
  dryRun?: boolean;
  undo?: boolean;
}): Promise<SetupReport> {
  if (!ides) return NOTHING;
  try {
    const daemon = await connect();
    const { reports } = await daemon.call(IdeService.method.provision, { dryRun, undo }).finally(() => daemon.close());
    return {
      changes: reports.flatMap(({ product, steps }) =>
        steps
          .filter(({ state }) => state !== "failed")
          .map(({ description, state, until }) => ({
            subject: product,
            action: state === "waiting" ? `${description} (waits until ${until})` : description,
          })),
      ),
      problems: reports.flatMap(({ ide, product, failure }): Problem[] => {
        const mend = `Then run \`rigctl provision ${ide}${undo ? " --undo" : ""}\`.`;
        return failure ? [{ code: "provision_failed", message: `${product}: ${failure}`, mend }] : [];
      }),
      remarks: reports.flatMap(({ product, obstacles, steps }) => {
        const until = undo && !dryRun && steps.find(({ state }) => state === "waiting")?.until;
        const unfinished = until
          ? [`its settings are not restored until ${until}. Keep rig installed until then.`]
          : [];
        return [...obstacles, ...unfinished].map((remark) => `${product}: ${remark}`);
      }),
    };
  } catch (error) {
    return { changes: [], problems: [problemOf(error)] };
  }
}
