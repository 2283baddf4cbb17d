/** A config.json that is saved while an agent's input is under way. */
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { useWeb } from "../support/web.ts";

const START = { allowApps: ["*"], allowOrigins: ["*"], denyApps: ["gimp"], adbPath: "/nonexistent/adb" };
const web = useWeb();
const path = () => join(web.deskhand.home, "config.json");
beforeEach(() => {
  web.deskhand.configure(START);
  rmSync(`${path()}.rejected`, { force: true });
});

/** Saves the file once the page has had the click, and before its handler's request is answered. */
async function saveDuringInput(text: string) {
  const page = await web.show(`<button onclick="fetch('/api?delay=1500', { method: 'POST' })">Go</button>`);
  const before = web.site.requests.length;
  const reply = page.call("click", { target: "Go" });
  await expect.poll(() => web.site.requests.slice(before).join(), { interval: 10 }).toContain("POST");
  writeFileSync(path(), text);
  return { page, reply };
}

test("a stricter one stays as it was saved, and holds for the next call", async () => {
  const text = `// mine\n${JSON.stringify({ ...START, denyApps: ["gimp", "chromium"] })}`;
  const { page, reply } = await saveDuringInput(text);
  await reply;
  expect([readFileSync(path(), "utf8"), existsSync(`${path()}.rejected`)]).toEqual([text, false]);
  expect((await page.call("snapshot")).code).toBe("denied");
});

test("of a mixed one the stricter part holds, and the looser waits on a card", async () => {
  const person = await web.deskhand.approver();
  const saved = { ...START, allowApps: ["*", "xterm"], denyApps: ["vlc"], foreground: "never" };
  const text = `\ufeff// mine\r\n${JSON.stringify(saved, null, 2)}`;
  expect((await (await saveDuringInput(text)).reply).text).toContain("waits for the user");
  const [comment, ...rest] = readFileSync(path(), "utf8").split("\n");
  expect([comment.trim(), JSON.parse(rest.join("\n"))]).toEqual([
    "// mine",
    { ...START, denyApps: ["vlc", "gimp"], foreground: "never" },
  ]);
  await expect
    .poll(() => person.seen)
    .toMatchObject([{ kind: "settings", detail: 'allowApps: ["*","xterm"]\ndenyApps: ["vlc"]' }]);
  expect((await web.deskhand.cli("doctor")).stdout).toContain("config.json.rejected");
  await person.answer(person.seen[0].id, "always");
  expect([readFileSync(path(), "utf8"), existsSync(`${path()}.rejected`)]).toEqual([text, false]);
  person.close();
});
