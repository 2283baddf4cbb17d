/** What only macOS offers, against a scripted desktop. The driver's side of it is tested with that driver. */
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import sharp from "sharp";
import { expect, onTestFinished, test } from "vitest";
import { assemble } from "../../../native-helper/assemble.ts";
import { type ErrorCode, Problem } from "../../../src/protocol/errors.ts";
import { renderResult } from "../../../src/protocol/result.ts";
import { OPEN } from "../../support/agent.ts";

const app = { id: "org.example.lamp", name: "Lamp", aliases: [], signer: "TEAM", pid: 7, running: true, traits: [] };
const bounds = { x: 0, y: 0, width: 200, height: 100 };
const windowWith = (id: string) => [{ id, app, title: "Lamp", kind: "window", bounds }];
const root = (children: object[] = []) => ({ key: "root", role: "window", name: "Lamp", bounds, children });
const failing = (code: ErrorCode) => () => Promise.reject(new Problem(code, "the app does not answer"));

function start(overrides: object) {
  const home = mkdtempSync(join(tmpdir(), "deskhand-test-"));
  writeFileSync(join(home, "config.json"), JSON.stringify(OPEN));
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  const sent: string[] = [];
  const fallback = {
    name: "System Events",
    windows: async () => windowWith("s0"),
    read: async () => root([{ key: "on", role: "checkbox", name: "On", checked: sent.length > 0, children: [] }]),
    prepare: async (window: any) => ({
      route: "System Events",
      presses: "target",
      latency: 0,
      send: async () => void sent.push(window.id),
    }),
  };
  const desktop: any = {
    name: "scripted",
    capabilities: {},
    apps: async () => [app],
    windows: async () => windowWith("1"),
    read: async () => root(),
    capture: failing("permission"),
    surfaces: async () => [],
    fallback,
    ...overrides,
  };
  const { runner, sessions } = assemble(home, desktop, []);
  const session = sessions.of({ client: "Test", session: "test", role: "agent" });
  return {
    sent,
    run: async (verb: string, args = {}) => renderResult(await runner.run(session, verb, { app: "Lamp", ...args })),
  };
}

test.each([
  ["its windows cannot be listed", { windows: failing("unavailable") }],
  ["its window cannot be read", { read: failing("unavailable") }],
  ["its tree is empty", {}],
])("an app is reached through System Events when %s", async (_, fault) => {
  const { run, sent } = start(fault);
  expect(await run("click", { target: "On" })).toMatch(/^verified.*healed: .*System Events/s);
  expect(sent).toEqual(["s0"]);
});

test("a missing permission is reported, and not worked round", async () => {
  const { run, sent } = start({ read: failing("permission") });
  expect(await run("click", { target: "On" })).toMatch(/^refused \(permission\)/);
  expect(sent).toEqual([]);
});

test("nothing is called absent from a window whose pixels cannot be read", async () => {
  expect(await start({}).run("check", { target: "Error", absent: true })).toMatch(/^refused \(permission\)/);
});

test("an approved window that gives no picture is named as black in a picture of the display", async () => {
  const { run } = start({
    displays: async () => [{ bounds, scale: 1 }],
    surfaces: async () => [{ bounds: { ...bounds, width: 9 } }, { id: "1", app, bounds }],
    capture: failing("unavailable"),
  });
  expect(await run("screenshot", { app: undefined })).toMatch(
    /not approved: 1 window.*no picture could be had: 1 window/s,
  );
});

test("a capture of 0x0 is refused, and never passes for a blank window", async () => {
  const pixels = { format: "bgrx", data: Buffer.alloc(0), width: 0, height: 0 };
  const { run } = start({ capture: async () => ({ pixels, area: bounds }) });
  expect(await run("screenshot")).toMatch(/^refused \(unavailable\).*empty picture/);
  expect(await run("check", { target: "Error", absent: true })).toMatch(/^refused \(unavailable\)/);
});

test("the system's own OCR is used where there is one, and its boxes are scaled to the window", async () => {
  const svg =
    '<svg xmlns="http://www.w3.org/2000/svg" width="400" height="200"><rect width="400" height="200" fill="#fff"/><text x="100" y="80" font-size="30">Hello</text></svg>';
  const data = await sharp(Buffer.from(svg)).png().toBuffer();
  const inputs: any[] = [];
  const { run } = start({
    capture: async () => ({ pixels: { format: "png", data }, area: bounds }),
    recognize: async () => [{ text: "你好", confidence: 1, bounds: { x: 100, y: 50, width: 80, height: 30 } }],
    prepare: async (_: unknown, input: unknown) => ({
      route: "pointer",
      presses: "target",
      latency: 0,
      send: async () => void inputs.push(input),
    }),
  });
  expect(await run("snapshot")).toMatch(/text "你好" e\d+ \(from pixels\)/);
  expect(await run("click", { target: "你好" })).toMatch(/^unverified \(no-effect\)/);
  expect(inputs.map(({ at }) => at)).toEqual([{ point: { x: 70, y: 32.5 } }]);
});
