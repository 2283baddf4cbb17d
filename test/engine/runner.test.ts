/** The runner holds each verb to the approval that its definition states. */
import { expect, test } from "vitest";
import { VERBS } from "../../src/protocol/verbs.ts";
import { useWeb } from "../support/web.ts";

const web = useWeb();

const EXAMPLES = {
  target: "Count",
  to: "Count",
  text: "1",
  value: 1,
  keys: "a",
  language: "javascript",
  source: "document.title = 'Ran'",
  path: import.meta.filename,
  action: "close",
};

test.each(Object.entries(VERBS).filter(([, { approval }]) => approval === "app" || approval === "each-use"))(
  "%s is refused when the user says no",
  async (verb, { approval, schema }) => {
    web.deskhand.configure(approval === "app" ? {} : { allowApps: ["*"], allowOrigins: ["*"] });
    const person = await web.deskhand.approver(() => "deny");
    const page = await web.show("<title>Still</title><input aria-label=Count>");
    const required = Object.entries(schema.shape).filter(([, field]) => !field.safeParse(undefined).success);
    const args = Object.fromEntries(required.map(([name]) => [name, EXAMPLES[name as keyof typeof EXAMPLES]]));
    const place =
      "window" in schema.shape
        ? { app: web.browser.app, window: page.window }
        : verb === "apps"
          ? { app: web.browser.app }
          : {};
    // A no lasts for its session.
    const agent = await web.deskhand.connect();
    const { code } = await agent.call(verb, { ...args, ...place, ...(verb === "check" && { target: "Count" }) });
    expect([code, person.seen.map(({ kind }) => kind)]).toEqual(["denied", [approval === "app" ? "access" : verb]]);
    expect(await page.evaluate("[document.title, document.querySelector('input').value]")).toEqual(["Still", ""]);
    person.close();
    await agent.client.close();
  },
);
