import { expect, test } from "vitest";
import { EXECUTE, lastCall, script, withIde } from "../oversight/setting.ts";
import { approveWaiting } from "../support/review.ts";
import { CLIENT_NAMES, callThrough, registerByHand } from "./clients/clients.ts";

/** A client with no user in front of it must leave the decision to the one at the terminal. */
async function expectReview(client, prepare = (_box) => {}) {
  const { box, shop, ran } = await withIde();
  registerByHand(box, client);
  prepare(box);
  const turn = callThrough(box, client, EXECUTE, script("count()"), { cwd: shop });
  const approval = approveWaiting(box);
  approval.catch(() => {});
  expect((await turn).result).toContain("ran count()");
  expect(await lastCall(box)).toMatchObject({ decision: "approved", by: "terminal" });
  expect(ran()).toEqual(["count()"]);
}

test.each(CLIENT_NAMES)("%s, run unattended, waits for the user's approval", (client) => expectReview(client));

test("so does codex with full access and its own approvals off", () =>
  expectReview("codex", (box) => {
    const settings = `approval_policy = "never"\nsandbox_mode = "danger-full-access"\n`;
    box.files(".codex", { "config.toml": settings + box.read(".codex/config.toml") });
  }));
