/** What real clients do to a call and its result, each as its source or its issue tracker says. */
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { Client as ModernClient } from "@modelcontextprotocol/client";
import { StdioClientTransport as ModernTransport } from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import sharp from "sharp";
import { describe, expect, onTestFinished, test } from "vitest";
import { socketPath } from "../../src/shared/home.ts";
import { CLI, startDeskhand } from "../support/agent.ts";
import { startBrowser } from "../support/browser.ts";
import { useDesktop } from "../support/stage.ts";
import { useWeb } from "../support/web.ts";

const { desktop } = await useDesktop();

describe("in a page", () => {
  const web = useWeb();

  async function clientCalled(name: string, env: Record<string, string> = {}) {
    const client = new Client({ name, version: "1" });
    const all = { ...web.deskhand.env, DESKHAND_WAIT_SEC: "", ...env };
    await client.connect(new StdioClientTransport({ command: process.execPath, args: [CLI, "mcp"], env: all }));
    onTestFinished(() => client.close());
    return client;
  }

  test("a point in the picture that VS Code hands to its model hits what the model saw there", async () => {
    const browser = await startBrowser({ args: ["--window-size=1280,1200"] });
    onTestFinished(() => browser.stop());
    const button = `<button style="position:fixed;left:900px;top:800px;width:60px;height:60px"
      onclick="this.textContent='Hit'">Go</button>`;
    const { targetId } = await browser.open(web.site.page(button));
    const place = { app: browser.app, window: `t${targetId.slice(0, 6).toLowerCase()}`, timeout: 50_000 };
    const { call } = await web.deskhand.connect("Visual Studio Code");
    const whole = await sharp((await web.deskhand.call("screenshot", place)).image?.data).metadata();
    expect(Math.min(whole.width, whole.height)).toBeGreaterThan(860);
    const { text, image } = await call("screenshot", place);
    const { width, height } = await sharp(image?.data).metadata();
    const seen = (width / whole.width) * Math.min(1, 768 / Math.min(width, height));
    const target = `${/s\d+/.exec(text)}@${Math.round(930 * seen)},${Math.round(830 * seen)}`;
    await call("click", { ...place, target });
    expect((await call("check", { ...place, target: "Hit", timeout: 0 })).status).toBe("ok");
  });

  test("a full page, and a batch of them, stay under the size at which Copilot hides a result", async () => {
    const rows = Array.from({ length: 900 }, (_, row) => `<a href=#>Link ${row}</a>`);
    const page = await web.show(`<title>${"Long ".repeat(60)}</title><body style="font-size:6px">${rows.join(" ")}`);
    const snapshot = await page.call("snapshot");
    expect(snapshot.text).toMatch(/ask for page 2/);
    expect(snapshot.text).not.toContain("for length");
    const steps = JSON.stringify([{ verb: "snapshot" }, { verb: "snapshot", page: "2" }, { verb: "SNAPSHOT" }]);
    const batch = await page.call("batch", { steps, wait_for_previous: true });
    expect(batch.text).toMatch(/^ok: ran 3 steps\n1\. ok.*\n2\. ok.*\n3\. ok/s);
    expect(Math.max(snapshot.text.length, batch.text.length)).toBeLessThanOrEqual(8000);
  });

  test("a batch that outlasts its client says in time which input was sent", async () => {
    const page = await web.show(`<button onclick="this.textContent='Done'">Go</button>`);
    await page.call("snapshot");
    const client = await clientCalled("claude-ai", { DESKHAND_WAIT_SEC: "12" });
    const steps = [
      { verb: "click", target: "Go" },
      { verb: "check", target: "Never", timeout: 120_000 },
      { verb: "click", target: "Done" },
    ];
    const call = { name: "batch", arguments: { app: web.browser.app, window: page.window, steps } };
    const { content }: any = await client.callTool(call, undefined, { timeout: 12_000 });
    expect(content[0].text).toMatch(/^failed \(timeout\).*waits only 12 s.*sent for step 1\..*Not run: step 3/s);
  });

  test("only a client that checks arguments itself is given a choice of types", async () => {
    const typeFor = async (name: string) => {
      const { tools } = await (await clientCalled(name)).listTools();
      expect(Buffer.byteLength(JSON.stringify({ tools }))).toBeLessThan(16_000);
      return tools.find((tool) => tool.name === "set")?.inputSchema.properties?.value;
    };
    expect(await typeFor("gemini-cli-mcp-client")).toEqual({ type: ["string", "number", "boolean"] });
    expect(await typeFor("cursor-vscode")).toEqual({ type: "string" });
  });

  test("a client that speaks only MCP 2026-07-28 is served, under its own name", async () => {
    const page = await web.show(`<button onclick="this.textContent='Done'">Go</button>`);
    const options = { versionNegotiation: { mode: { pin: "2026-07-28" } }, capabilities: { sampling: {} } };
    const client = new ModernClient({ name: "Modern agent", version: "1" }, options);
    await client.connect(new ModernTransport({ command: process.execPath, args: [CLI, "mcp"], env: web.deskhand.env }));
    onTestFinished(() => client.close());
    expect(client.getInstructions()).toContain("batch");
    expect((await client.listTools()).tools.map(({ name }) => name)).not.toContain("task");
    const args = { app: web.browser.app, window: page.window, target: "Go" };
    const { content } = await client.callTool({ name: "click", arguments: args });
    expect(content).toEqual([{ type: "text", text: expect.stringMatching(/^verified/) }]);
    expect((await web.deskhand.cli("sessions")).stdout).toContain("Modern agent");
  });
});

describe("a client with a bare environment", () => {
  /** A program that calls `apps` through the SDK's stdio client, which passes on no DISPLAY and no bus. */
  const HOST = `
    import { Client } from "@modelcontextprotocol/sdk/client/index.js";
    import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
    const [command, cli, env] = process.argv.slice(1);
    const client = new Client({ name: "Bare", version: "1" });
    await client.connect(new StdioClientTransport({ command, args: [cli, "mcp"], env: JSON.parse(env) }));
    console.log((await client.callTool({ name: "apps" })).content[0].text);
    await client.close();`;

  async function appsThroughHost(passed: object) {
    const hand = await startDeskhand({ env: desktop.env });
    onTestFinished(hand.stop);
    const env = JSON.stringify({ DESKHAND_HOME: hand.home, ...passed });
    const args = ["--input-type=module", "-e", HOST, process.execPath, CLI, env];
    return (await spawn(process.execPath, args, { env: desktop.env }).stdout.toArray()).join("");
  }

  test("starts a helper on the desktop that it runs in", async () => {
    expect(await appsThroughHost({})).toMatch(/^ok/);
    expect(await appsThroughHost({ DISPLAY: desktop.env.DISPLAY })).toMatch(/^ok/);
  });

  test("gets no desktop if its DISPLAY is empty", async () => {
    expect(await appsThroughHost({ DISPLAY: "" })).toMatch(/^refused \(unavailable\)/);
  });

  test("leaves a helper that takes the desktop of the next client", async () => {
    const hand = await startDeskhand({ env: desktop.env });
    onTestFinished(hand.stop);
    const helper = spawn(process.execPath, [CLI.replace("deskhand.js", "helper.cjs"), "--home", hand.home], {
      env: {},
    });
    await expect.poll(() => existsSync(socketPath(hand.home))).toBe(true);
    expect((await hand.call("apps")).status).toBe("ok");
    expect((await hand.user()).pid).toBe(helper.pid);
  });
});
