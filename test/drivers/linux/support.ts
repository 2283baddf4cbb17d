import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { vi } from "vitest";
import { OPEN, startDeskhand } from "../../support/agent.ts";
import { startDesktop } from "../../support/desktop.ts";
import type { WaylandDesktop } from "../../support/wayland.ts";

export const PYTHON = "/usr/bin/python3";
export const FIXTURES = join(import.meta.dirname, "../../fixtures/linux");
export const TOOLKITS = ["gtk3", "gtk4", "qt"] as const;
export const PATIENTLY = { timeout: 60_000, interval: 100 };

export type Event = [event: string, value: unknown];

/** A private desktop with Deskhand on it. xdotool plays the user, and is the witness of focus and pointer. */
export async function startStage(
  options: { config?: object; env?: object; wayland?: () => Promise<WaylandDesktop> } = {},
) {
  const desktop = await (options.wayland ?? startDesktop)();
  const deskhand = await startDeskhand({
    env: { ...desktop.env, ...options.env },
    config: { ...OPEN, ...options.config },
  });
  const folder = desktop.env.DESKTOP_DIR as string;
  let started = 0;

  async function run(command: string, ...args: string[]) {
    return (await promisify(execFile)(command, args, { env: desktop.env })).stdout.trim();
  }

  /** Starts a program, and waits until a snapshot of it holds `text`. */
  async function launch(command: string, args: string[], text: string, env: Record<string, string> = {}) {
    const child = desktop.launch(command, args, { HOME: folder, PYTHONDONTWRITEBYTECODE: "1", ...env });
    const app = String(child.pid);
    const call = (verb: string, more: object = {}) => deskhand.call(verb, { app, ...more });
    await vi.waitFor(async () => {
      const reply = await call("snapshot");
      if (reply.status !== "ok" || !reply.text.includes(text)) throw new Error(reply.text);
    }, PATIENTLY);
    const end = async () => {
      if (child.kill("SIGKILL")) await once(child, "exit");
    };
    return { child, app, call, end };
  }

  /** `events` is what the app itself has logged since it was last asked. */
  async function fixture(name: string, args: string[] = [], env: Record<string, string> = {}) {
    const log = join(folder, `${name}-${++started}.log`);
    writeFileSync(log, "");
    const launched = await launch(PYTHON, [join(FIXTURES, `${name}.py`), "--log", log, ...args], "button", env);
    let read = 0;
    const events = (): Event[] => {
      const lines = readFileSync(log, "utf8").split("\n").slice(read, -1);
      read += lines.length;
      return lines.map((line) => JSON.parse(line)).map(({ event, value }) => [event, value]);
    };
    await vi.waitUntil(() => events().some(([event]) => event === "ready"), PATIENTLY);
    return { ...launched, events };
  }

  /** Opens a window of the user's own, and gives it the focus. */
  async function userWindow(geometry = "200x100+0+0") {
    const child = desktop.launch("xmessage", [
      "-geometry",
      geometry,
      "-bg",
      "red",
      "-title",
      `Mine ${++started}`,
      "mine",
    ]);
    const id = await run("xdotool", "search", "--sync", "--onlyvisible", "--name", `^Mine ${started}$`);
    await run("xdotool", "windowactivate", "--sync", id);
    return { id, child };
  }

  async function userState() {
    if (options.wayland) return (desktop as WaylandDesktop).user.state();
    const pointer = (await run("xdotool", "getmouselocation")).replace(/ screen.*/, "");
    return { pointer, active: await run("xdotool", "getactivewindow").catch(() => "") };
  }

  /** Under Wayland, has the desktop ask about real input, and says yes as the user. */
  async function allowInput() {
    const form = await fixture("gtk3");
    await Promise.all([
      form.call("hover", { target: "Add", foreground: true }),
      (desktop as WaylandDesktop).user.answer("allow"),
    ]);
    await form.end();
  }

  async function stop() {
    await deskhand.stop();
    await desktop.stop();
  }

  return { desktop, deskhand, folder, run, launch, fixture, userWindow, userState, allowInput, stop };
}

export type Stage = Awaited<ReturnType<typeof startStage>>;
export type Fixture = Awaited<ReturnType<Stage["fixture"]>>;

/** Waits until the inbox fixture has had enough news for each of its places to have changed twice. */
export async function hearNews(app: Fixture): Promise<void> {
  let pieces = 0;
  await vi.waitUntil(() => {
    pieces += app.events().filter(([event]) => event === "news").length;
    return pieces >= 5;
  }, PATIENTLY);
}
