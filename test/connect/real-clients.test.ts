/**
 * The real Gemini CLI and Codex, each in an empty home, set up by `connect`, starting the helper cold. Their model is
 * a script on loopback, which is also their proxy and lets nothing through.
 */
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import { json } from "node:stream/consumers";
import { promisify } from "node:util";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { CLI, OPEN } from "../support/agent.ts";
import { startDesktop } from "../support/desktop.ts";

const exec = promisify(execFile);
const bin = (await exec("bash", [join(import.meta.dirname, "../../scripts/install-clients.sh")])).stdout.trim();
const desktop = await startDesktop();
afterAll(() => desktop.stop());

const app = "gnome-calculator";
const STEPS = ["1", "2", "×", "3", "4", "="].map((key) => ({ verb: "click", target: `button "${key}"` }));
const JOB: [verb: string, args: object][] = [
  ["open", { app, expect: { target: 'button "="', timeout: 30_000 } }],
  ["batch", { app, steps: STEPS }],
  ["check", { app, target: "textbox", value: "408" }],
  ["window", { app, action: "quit" }],
];

/** Answers each request with the events that `answer` gives for its body. */
async function scriptedModel(answer: (body: any) => object[]) {
  const server = createServer(async (request, response) => {
    if (request.method !== "POST" || !/GenerateContent|responses/.test(request.url ?? ""))
      return void response.writeHead(404).end();
    const events = answer(await json(request));
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** A user with only these files, in a terminal on the desktop. Resolves to a way to run their programs. */
function newUser(model: string, files: Record<string, string>, extra: object = {}) {
  const HOME = mkdtempSync(join(desktop.env.DESKTOP_DIR, "user-"));
  const config = JSON.stringify({ ...OPEN, adbPath: "/nonexistent/adb" });
  for (const [name, text] of Object.entries({ ...files, ".deskhand/config.json": config, "work/.keep": "" })) {
    mkdirSync(dirname(join(HOME, name)), { recursive: true });
    writeFileSync(join(HOME, name), text);
  }
  const session = Object.entries(desktop.env).filter(([name]) => /^(DISPLAY|XAUTHORITY|DBUS_|XDG_|LANG$)/.test(name));
  const proxy = { HTTP_PROXY: model, HTTPS_PROXY: model, ALL_PROXY: model, NO_PROXY: "127.0.0.1" };
  const PATH = `${dirname(process.execPath)}:/usr/bin:/bin`;
  const env = { ...Object.fromEntries(session), ...proxy, ...extra, HOME, PATH };
  const run = (program: string, ...args: string[]) => {
    const running = exec(process.execPath, [program, ...args], { env, cwd: join(HOME, "work"), timeout: 170_000 });
    running.child.stdin?.end();
    return running;
  };
  onTestFinished(async () => void (await run(CLI, "stop")));
  return run;
}

const VERDICTS = [/verified: opened/, /verified: ran 6 steps/, /ok: .*408/, /verified: /].map((verdict) =>
  expect.stringMatching(verdict),
);

test("Gemini CLI works out 408, with its own extra argument and a number for a value", async () => {
  let results: string[] = [];
  const model = await scriptedModel(({ contents, tools }) => {
    const parts = contents.flatMap((content) => content.parts);
    results = parts.flatMap(({ functionResponse: given }) => (given ? JSON.stringify(given.response) : []));
    const [verb, args] = JOB[results.length] ?? [];
    const name = tools?.[0].functionDeclarations.find(({ name }) => name.endsWith(`deskhand_${verb}`))?.name;
    const own = { wait_for_previous: true, ...(verb === "check" && { value: 408 }) };
    const part = name ? { functionCall: { name, args: { ...args, ...own } } } : { text: "Done." };
    return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];
  });
  const settings = {
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    privacy: { usageStatisticsEnabled: false },
    telemetry: { enabled: false },
    tools: { useRipgrep: false },
    security: { auth: { selectedType: "gemini-api-key" }, folderTrust: { enabled: false } },
  };
  const service = { GEMINI_API_KEY: "none", GOOGLE_GEMINI_BASE_URL: model };
  const run = newUser(model, { ".gemini/settings.json": JSON.stringify(settings) }, service);
  await run(CLI, "connect", "gemini");
  await run(join(bin, "gemini"), "--model", "gemini-2.5-flash", "--yolo", "--prompt", "Multiply 12 by 34.");
  expect(results).toEqual(VERDICTS);
}, 180_000);

test("Codex works out 408", async () => {
  let results: string[] = [];
  const model = await scriptedModel(({ input }) => {
    results = input.flatMap(({ type, output }) => (type === "function_call_output" ? JSON.stringify(output) : []));
    const [name, args] = JOB[results.length] ?? [];
    const call = { namespace: "mcp__deskhand", name, arguments: JSON.stringify(args), call_id: `c${results.length}` };
    const item = name
      ? { type: "function_call", ...call }
      : { type: "message", role: "assistant", content: [{ type: "output_text", text: "Done." }] };
    return [
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { id: "r" } },
    ];
  });
  const config = `model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features = { plugins = false, apps = false }
model_providers.scripted = { name = "Scripted", base_url = "${model}/v1", wire_api = "responses" }

[mcp_servers.deskhand]
required = true
default_tools_approval_mode = "approve"
`;
  const run = newUser(model, { ".codex/config.toml": config });
  await run(CLI, "connect", "codex");
  await run(join(bin, "codex"), "exec", "--skip-git-repo-check", "Multiply 12 by 34.");
  expect(results).toEqual(VERDICTS);
}, 180_000);
