import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { afterAll } from "vitest";
import { startDeskhand } from "./agent.ts";
import { type DesktopOptions, startDesktop } from "./desktop.ts";

/** One private desktop and one Deskhand on it, for a test file. Await it at the top of the file. */
export async function useDesktop(options: DesktopOptions & { config?: object; home?: string } = {}) {
  const desktop = await startDesktop(options);
  const deskhand = await startDeskhand({ ...options, env: desktop.env });
  afterAll(async () => {
    await deskhand.stop();
    await desktop.stop();
  });
  /** The person's own pointer and keys. Resolves to what xdotool printed. */
  const xdotool = async (...args: unknown[]) =>
    (await promisify(execFile)("xdotool", args.map(String), { env: desktop.env })).stdout.trim();
  return { desktop, deskhand, xdotool };
}
