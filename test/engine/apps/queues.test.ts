import { expect, onTestFinished, test } from "vitest";
import { startBrowser, startSite } from "../../support/browser.ts";
import { useWeb } from "../../support/web.ts";

const web = useWeb();

test("a batch that is held up reading another app has given up its turn in the first", async () => {
  const [browser, site, other] = await Promise.all([startBrowser(), startSite(), web.deskhand.connect("Other agent")]);
  onTestFinished(async () => void (await Promise.all([browser.stop(), site.stop()])));
  web.deskhand.configure({ allowApps: ["*"], allowOrigins: [web.site.origin] });
  const person = await web.deskhand.approver();
  const page = await web.show("<input aria-label=Note>");
  const { targetId } = await browser.open(site.page("<p>Elsewhere"));
  const steps = [
    { verb: "type", target: "Note", text: "one" },
    { verb: "snapshot", app: browser.app, window: `t${targetId.slice(0, 6).toLowerCase()}` },
  ];
  const batch = page.call("batch", { steps });
  await expect.poll(() => person.state.prompts.length).toBe(1);
  const note = { app: web.browser.app, window: page.window, target: "Note", text: "two", timeout: 15_000 };
  const { status } = await other.call("type", note);
  await person.answer(person.state.prompts[0].id, "session");
  expect([status, (await batch).status]).toEqual(["verified", "verified"]);
});
