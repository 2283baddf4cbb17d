import { EventEmitter, on, once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as delay } from "node:timers/promises";
import { type Desktop, startDesktop } from "../../test/support/desktop.ts";
import { until } from "../race.ts";
import { type Raw, startRaw } from "./raw.ts";
import type { RawWindow } from "./raw-x11.ts";

export interface App {
  pid: number;
  window: RawWindow;
  /** What the app has printed, which for the counter and the panel is each effect. */
  lines: string[];
  nextLine(): Promise<unknown>;
  /** Sends the panel or Calc a line, and resolves to the state that it answers with. */
  ask(line?: string): Promise<any>;
  stop(): Promise<void>;
}

export interface Place {
  raw: Raw;
  /** Starts an app that ends with `stack`. */
  open(stack: AsyncDisposableStack, command: string[]): Promise<App>;
}

export const python = (file: string, ...args: string[]): string[] => [
  "/usr/bin/python3",
  join(import.meta.dirname, file),
  ...args,
];
export const counter = (toolkit: string, rows = 0): string[] => python("counter.py", toolkit, String(rows));
export const panel = (sizes = {}): string[] => python("panel.py", JSON.stringify(sizes));

/** Time for a new window to be drawn, and for its opening animation to end. */
const OPENING_MS = 600;

const groupOf = (pid?: number): number =>
  Number(readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ")[2]);

async function launch(
  desktop: Desktop,
  raw: Raw,
  stack: AsyncDisposableStack,
  [command, ...args]: string[],
): Promise<App> {
  const child = desktop.launch(command, args);
  await once(child, "spawn");
  const group = child.pid as number;
  const exited = once(child, "exit");
  async function stop(): Promise<void> {
    if (child.exitCode === null && child.signalCode === null) process.kill(-group, "SIGKILL");
    await exited;
  }
  stack.defer(stop);
  const lines: string[] = [];
  const printed = new EventEmitter();
  createInterface(child.stdout as NodeJS.ReadableStream).on("line", (line) =>
    printed.emit("line", line, lines.push(line)),
  );
  const patience = () => ({ signal: AbortSignal.timeout(15_000) });

  // The window may be a child process's, as LibreOffice's is. Another app's may go while it is asked about.
  const isOurs = ({ pid }: RawWindow): Promise<boolean> => Promise.try(() => groupOf(pid) === group).catch(() => false);
  const ownWindow = (): Promise<RawWindow> =>
    until("the app's window", async () => {
      for (const window of await raw.windows()) if (await isOurs(window)) return window;
    });
  const pid = (await ownWindow()).pid as number;
  await raw.app(pid);
  await delay(OPENING_MS);
  return {
    pid,
    window: await ownWindow(),
    lines,
    nextLine: () => once(printed, "line", patience()),
    async ask(line = "") {
      child.stdin?.write(`${line}\n`);
      for await (const [answer] of on(printed, "line", patience()))
        if (answer.startsWith("{")) return JSON.parse(answer);
    },
    stop,
  };
}

/** Ends the apps that tools have launched on the private desktop: all with a window, but for `kept`. */
export async function closeOthers(raw: Raw, kept?: number): Promise<void> {
  const others = async (): Promise<RawWindow[]> => (await raw.windows()).filter(({ pid }) => pid !== kept);
  // One that has just been stopped may still have its window.
  await Promise.allSettled((await others()).map(async ({ pid }) => process.kill(pid as number)));
  await until("the other apps to go", async () => (await others()).length === 0);
}

/** Puts this process, and so every tool that it starts, on a private desktop: a new one of this size, or a given one. */
export async function enterDesktop(stack: AsyncDisposableStack, which?: string | Desktop): Promise<Place> {
  const desktop =
    typeof which === "object" ? which : stack.adopt(await startDesktop({ screen: which }), (it) => it.stop());
  Object.assign(process.env, desktop.env);
  const raw = await startRaw(stack);
  return { raw, open: (owner, command) => launch(desktop, raw, owner, command) };
}
