import { afterEach, expect, test, vi } from "vitest";
import { Call } from "../../native-helper/call.ts";
import { Prompts } from "../../native-helper/gate/prompts.ts";
import { Session } from "../../native-helper/session.ts";

afterEach(() => vi.useRealTimers());

test("a call's questions share its 50 s, and the last card stays for the retry", async () => {
  vi.useFakeTimers();
  const prompts = new Prompts({} as any, () => undefined);
  prompts.addApprover();
  const session = new Session({ session: "1", client: "Agent", role: "agent" });
  const call = new Call(10_000);
  const ended: string[] = [];
  const ask = (action: string) =>
    prompts.ask(session, { kind: "access", key: action, action, answers: ["once"], record() {} }, 120_000, call).then(
      () => ended.push("yes"),
      (error) => ended.push(error.code),
    );

  ask("use the app");
  await vi.advanceTimersByTimeAsync(40_000);
  prompts.answer(prompts.all()[0]?.id ?? "", "once");
  await vi.advanceTimersByTimeAsync(0);
  ask("press Delete");
  await vi.advanceTimersByTimeAsync(9_000);
  expect(ended).toEqual(["yes"]);
  await vi.advanceTimersByTimeAsync(1_000);
  expect(ended).toEqual(["yes", "not-approved"]);
  call.end();
  expect(prompts.all().map(({ action }) => action)).toEqual(["press Delete"]);
});
