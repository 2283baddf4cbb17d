import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import sharp from "sharp";
import { vi } from "vitest";
import type { Deskhand, Reply } from "./agent.ts";
import type { Desktop } from "./desktop.ts";

/** Keeps an app off the accessibility bus. */
const NO_TREE = { DBUS_SESSION_BUS_ADDRESS: "disabled:", AT_SPI_BUS_ADDRESS: "unix:path=/nonexistent" };

/** Starts a Python fixture. The gate knows a script by its file's name, so `name` decides how the app is treated. */
export async function startPainted(
  desktop: Desktop,
  { args = [] as string[], tree = false, scale = 1, source = "painted", name = source as string } = {},
) {
  const script = join(desktop.env.DESKTOP_DIR as string, `${name}.py`);
  copyFileSync(join(import.meta.dirname, `../fixtures/pixels/${source}.py`), script);
  const env = { ...(tree ? {} : NO_TREE), QT_SCALE_FACTOR: String(scale) };
  const child = desktop.launch("/usr/bin/python3", [script, ...args], env);
  const events: { event: string; value: any }[] = [];
  createInterface(child.stdout as Readable).on("line", (line) => events.push(JSON.parse(line)));
  const values = (event: string) => events.filter((each) => each.event === event).map(({ value }) => value);
  await vi.waitUntil(() => values("ready").length > 0, 60_000);
  return {
    app: String(child.pid),
    values,
    async command(line: string) {
      const before = values("done").length;
      child.stdin?.write(`${line}\n`);
      await vi.waitUntil(() => values("done").length > before, 30_000);
    },
    async stop() {
      child.kill("SIGKILL");
      await vi.waitUntil(() => child.signalCode, 30_000);
    },
  };
}

/** Waits until a snapshot of the app holds the text, and returns it. */
export function showing({ call }: Deskhand, app: string, wanted: string): Promise<string> {
  const look = async () => {
    const { text } = await call("snapshot", { app, timeout: 30_000 });
    if (!text.includes(wanted)) throw new Error(`No ${wanted} in:\n${text}`);
    return text;
  };
  return vi.waitFor(look, { timeout: 45_000, interval: 200 });
}

export function refOf(text: string, start: string): string {
  const line = text.split("\n").find((each) => each.includes(start)) ?? "";
  const [ref] = /\be\d+\b/.exec(line.slice(line.indexOf(start) + start.length)) ?? [];
  if (!ref) throw new Error(`No ref for ${start} in:\n${text}`);
  return ref;
}

export async function pictureOf({ image, text }: Reply) {
  if (!image) throw new Error(`No picture in: ${text}`);
  const { data, info } = await sharp(image.data).removeAlpha().raw().toBuffer({ resolveWithObject: true });
  const { width, height } = info;
  const at = (x: number, y: number) => [...data.subarray((y * width + x) * 3, (y * width + x) * 3 + 3)];
  /** How many pixels have about this colour, given as in "#f0f", and where their middle is. */
  function find(colour: string) {
    const [red, green, blue] = [...colour.slice(1)].map((digit) => Number.parseInt(digit, 16) * 17) as number[];
    let [count, x, y] = [0, 0, 0];
    for (let index = 0; index < width * height; index++) {
      const off = (channel: number, wanted = 0) => Math.abs((data[index * 3 + channel] as number) - wanted);
      if (Math.max(off(0, red), off(1, green), off(2, blue)) > 100) continue;
      count++;
      x += (index % width) + 0.5;
      y += Math.floor(index / width) + 0.5;
    }
    return { count, x: x / count, y: y / count };
  }
  return { id: /\bs\d+/.exec(text)?.[0] as string, width, height, at, find };
}
