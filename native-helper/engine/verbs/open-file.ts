/** An app may start, or come forward, and ignore the file that it was handed. So its windows must name the file. */

import { parse } from "node:path";
import { hasCode } from "../../../src/protocol/errors.ts";
import type { App } from "../../drivers/driver.ts";
import type { WindowHandle } from "../apps/windows.ts";
import type { CallContext } from "../context.ts";
import { SHOW_MS, WINDOW_POLL_MS } from "../timing.ts";
import { readTree } from "../tree/read.ts";

/** Whether a title has the file's name as words of their own. Many apps leave out the extension. */
function namesFile(title: string, path: string): boolean {
  const words = (text: string): string =>
    ` ${text
      .normalize("NFC")
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]+/gu, " ")
      .trim()} `;
  const { name, base } = parse(path);
  return words(name).trim() === "" ? title.includes(base) : words(title).includes(words(name));
}

async function shows(handle: WindowHandle, path: string, context: CallContext): Promise<boolean> {
  const { window } = handle;
  if (window.kind === "popup" || window.kind === "dialog") return false;
  // An app's own name says nothing, even of a file that is called the same.
  if (window.title !== window.app.name && namesFile(window.title, path)) return true;
  if (context.access.windowLevel(window) !== "allowed") return false;
  const tree = await readTree(handle, {}, context);
  return [...tree.nodes()].some(
    ({ role, name, selected, url = "" }) =>
      (role === "document" || (role === "tab" && selected)) && namesFile(`${name} ${url}`, path),
  );
}

/** The window that shows the file, if one does soon. */
export async function windowOfFile(
  app: App,
  path: string,
  context: CallContext,
): Promise<{ handle: WindowHandle; handles: WindowHandle[] } | undefined> {
  const { call, registry } = context;
  const end = performance.now() + Math.min(SHOW_MS, call.remaining() / 2);
  for (; performance.now() < end; await call.sleep(WINDOW_POLL_MS * 2)) {
    try {
      const handles = await registry.handles(app, call);
      for (const handle of handles) if (await shows(handle, path, context)) return { handle, handles };
    } catch (error) {
      if (!hasCode(error, "no-app", "no-window", "stale", "unavailable")) throw error;
    }
  }
  return undefined;
}
