import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createConnection } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { type Answer, answerPrompt, hello, type Prompt, stateChanged, subscribe } from "../../src/protocol/messages.ts";
import { prepareHome, socketPath } from "../../src/shared/home.ts";
import { Peer } from "../../src/shared/peer.ts";

export const CLI = join(import.meta.dirname, "../../dist/deskhand.js");

/** Lets an agent into every ordinary app and site with no prompt. */
export const OPEN = { allowApps: ["*"], allowOrigins: ["*"], confirmDestructive: false };

export interface Reply {
  /** The first word of the text. */
  status: string;
  code?: string;
  text: string;
  isError: boolean;
  image?: { data: Buffer; mimeType: string };
}

/**
 * The built product with a home of its own, and a real MCP client on it. `env` is a private desktop's, or is left
 * out for a helper with no display. `config` defaults to `OPEN`.
 */
export async function startDeskhand(options: { env?: NodeJS.ProcessEnv; config?: object; home?: string } = {}) {
  const home = prepareHome(options.home ?? mkdtempSync(join(tmpdir(), "deskhand-test-")));
  const headless = { WAYLAND_DISPLAY: undefined, DBUS_SESSION_BUS_ADDRESS: undefined };
  // With no DISPLAY at all, the helper would look for the desktop of whoever runs the tests.
  const DISPLAY = options.env?.DISPLAY ?? "";
  const all = { ...process.env, ...headless, DESKHAND_WAIT_SEC: "660", ...options.env, DISPLAY, DESKHAND_HOME: home };
  const env = Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined)) as Record<
    string,
    string
  >;
  // No test may start an adb server by accident, since that looks for the devices of whoever runs the tests.
  const configure = (config: object) =>
    writeFileSync(join(home, "config.json"), JSON.stringify({ adbPath: "/nonexistent/adb", ...config }));
  configure(options.config ?? OPEN);
  const closers: (() => unknown)[] = [];

  async function connect(name = "Test agent", client = new Client({ name, version: "1.0.0" })) {
    await client.connect(new StdioClientTransport({ command: process.execPath, args: [CLI, "mcp"], env }));
    closers.push(() => client.close());
    async function call(verb: string, args: object = {}, request = {}): Promise<Reply> {
      const result: any = await client.callTool({ name: verb, arguments: { ...args } }, undefined, {
        timeout: 180_000,
        ...request,
      });
      const text: string = result.content[0].text;
      const [, status = "", code] = /^(\w+)(?: \(([\w-]+)\))?/.exec(text) ?? [];
      const image = result.content.find((part: any) => part.type === "image");
      return {
        status,
        code,
        text,
        isError: result.isError,
        image: image && { data: Buffer.from(image.data, "base64"), mimeType: image.mimeType },
      };
    }
    return { client, call };
  }

  function cli(...args: string[]): Promise<{ code: number; stdout: string; stderr: string }> {
    return new Promise((resolve) => {
      execFile(process.execPath, [CLI, ...args], { env, cwd: tmpdir(), maxBuffer: 1 << 26 }, (error, stdout, stderr) =>
        resolve({ code: error ? Number(error.code ?? -1) : 0, stdout, stderr }),
      );
    });
  }

  /** Connects as the user's editor does, starting the helper if need be. */
  async function user(role: "user" | "agent" = "user") {
    await cli("sessions");
    const build = JSON.parse(readFileSync(join(CLI, "../build.json"), "utf8"));
    const socket = createConnection(socketPath(home));
    await once(socket, "connect");
    const peer = new Peer(socket);
    closers.push(() => peer.close());
    return { peer, ...(await peer.request(hello, { client: "Test editor", session: "editor", role, build })) };
  }

  /** Stands in for the person at the cards. `decide` may return nothing, to leave a card open. */
  async function approver(
    decide: (prompt: Prompt) => Answer | undefined | Promise<Answer | undefined> = () => undefined,
  ) {
    const { peer, pid } = await user();
    const seen: Prompt[] = [];
    const answer = (id: string, given: Answer) => peer.request(answerPrompt, { id, answer: given });
    const self = {
      peer,
      pid,
      seen,
      answer,
      decide,
      state: await peer.request(subscribe, null),
      close: () => peer.close(),
    };
    peer.on(stateChanged, async (state) => {
      self.state = state;
      for (const prompt of state.prompts.filter(({ id }) => !seen.some((old) => old.id === id))) {
        seen.push(prompt);
        const given = await self.decide(prompt);
        if (given) await answer(prompt.id, given);
      }
    });
    return self;
  }

  async function stop() {
    await Promise.allSettled(closers.map((close) => close()));
    await cli("stop");
    if (!options.home) rmSync(home, { recursive: true, force: true });
  }

  return { home, env, ...(await connect()), connect, cli, user, approver, configure, stop };
}

export type Deskhand = Awaited<ReturnType<typeof startDeskhand>>;
