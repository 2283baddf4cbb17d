import { expect, test } from "vitest";
import { startMailer } from "../../support/mailer.ts";
import { palette } from "../support/inspector.ts";
import { type Stage, sees, seesNo } from "./stage.ts";

export function approvals(stage: Stage) {
  const add = (agent, request = {}) => agent.call("click", { app: stage.form.app, target: "Add" }, request);
  const forget = () =>
    stage.ui
      .getByRole("list", { name: "Remembered answers" })
      .getByRole("button", { name: /^Forget/ })
      .click();
  const clicks = () => stage.form.values("Add").length;

  test("with the view never opened, a question raises a notification, a badge and the status", async () => {
    const { page, deskhand, toast, status } = stage;
    deskhand.configure({});
    const agent = await stage.agent("[Trap](command:deskhand.pause)");
    const progress: string[] = [];
    const waiting = add(agent, { onprogress: ({ message }) => progress.push(message) });
    const question = toast("[Trap]");
    await sees(question);
    expect(await question.locator(".notification-list-item-message a").count()).toBe(0);
    await sees(page.locator('.activitybar .badge[aria-label*="1 question for you"]'));
    await sees(status.getByText("waiting for you"));
    expect(clicks()).toBe(0);
    await question.getByRole("button", { name: "This session" }).click();
    expect((await waiting).status).toBe("verified");
    expect([clicks(), progress[0]]).toEqual([1, "Waiting for the user's approval"]);
    await seesNo(page.locator('.activitybar .badge[aria-label*="1 question for you"]'));
  });

  test("Deny, This session and Always each have their effect on the app, and Forget undoes Always", async () => {
    const { ui, button, deskhand, agent } = stage;
    deskhand.configure({});
    await palette(stage.page, "Manage Approvals");
    await sees(ui.getByText("Remembered answers"));
    const start = clicks();
    const asked = async (caller, answer) => {
      const waiting = add(caller);
      await button(answer).click();
      await seesNo(ui.locator(".card"));
      return (await waiting).status;
    };

    const first = await agent("First");
    const waiting = add(first);
    await sees(ui.locator(".card"));
    expect(await ui.locator(".card").innerText()).toMatch(/First wants to use .*click.*Id.*Signer\s+\/.*gtk3\.py/s);
    await button("Deny").click();
    expect([(await waiting).code, clicks() - start]).toEqual(["denied", 0]);

    const second = await agent("Second");
    expect([await asked(second, "This session"), (await add(second)).status]).toEqual(["verified", "verified"]);
    expect(await asked(await agent("Third"), "Always")).toBe("verified");
    expect([(await add(await agent("Fourth"))).status, clicks() - start]).toEqual(["verified", 4]);

    await forget();
    await sees(ui.getByText("forgotten"));
    expect([await asked(await agent("Fifth"), "Deny"), clicks() - start]).toEqual(["refused", 4]);
  });

  test("the card shows what goes where, and a second message costs no second prompt", async () => {
    const { ui, button, deskhand, desktop } = stage;
    deskhand.configure({ allowApps: ["*"] });
    const mailer = await startMailer(desktop);
    stage.later(() => mailer.child.kill());
    const agent = await stage.agent("Writer");
    const send = (text) => agent.call("type", { app: mailer.app, target: "Message", text, submit: true });
    const waiting = send("<b>Lunch?</b>");
    await sees(ui.locator(".card pre", { hasText: "<b>Lunch?</b>" }));
    await button("This session").click();
    expect([(await waiting).status, (await send("At noon")).status]).toEqual(["verified", "verified"]);
    expect(mailer.events()).toEqual(["sent <b>Lunch?</b>", "sent At noon"]);
  });

  test("a terminal is off until it is turned on", async () => {
    const { ui, desktop } = stage;
    const terminal = desktop.launch("xterm");
    stage.later(() => terminal.kill());
    const agent = await stage.agent("Curious");
    const look = () => agent.call("apps", { app: String(terminal.pid) });
    await expect.poll(async () => (await look()).text).toMatch(/off until the user turns it on/);
    await ui.getByRole("button", { name: /^Look again/ }).click();
    await ui.getByRole("button", { name: /^Turn on/ }).click();
    await expect.poll(async () => (await look()).status).toBe("ok");
    await forget();
    await expect.poll(async () => (await look()).code).toBe("not-approved");
  });

  test("Stop ends a running batch, and holds until it is lifted", async () => {
    const { button, status, form } = stage;
    const agent = await stage.agent("Runner");
    const start = clicks();
    const steps = [
      { verb: "click", target: "Add" },
      { verb: "check", target: "Never there", timeout: 100_000 },
      { verb: "click", target: "Add" },
    ];
    const running = agent.call("batch", { app: form.app, steps });
    await expect.poll(clicks).toBe(start + 1);
    await sees(status.getByText("acting"));
    await button("Stop Runner").click();
    expect((await running).text).toMatch(/stopped/);
    expect([(await add(agent)).code, clicks()]).toEqual(["stopped", start + 1]);
    await button("Resume Runner").click();
    await sees(button("Stop Runner"));
    expect((await add(agent)).status).toBe("verified");
  });

  test("the key binding pauses every agent, and Resume lifts that", async () => {
    const { page, button, status } = stage;
    const agent = await stage.agent("Paused");
    await page.keyboard.press("Control+Shift+Alt+P");
    await sees(status.getByText("paused"));
    expect((await add(agent)).code).toBe("paused");
    await button("Resume").click();
    await seesNo(status.getByText("paused"));
    expect((await add(agent)).status).toBe("verified");
  });
}
