/** Pieces of the floor that several rows share. Each reads its result. */
import type { TestTab } from "../../test/support/browser.ts";

export const pointIn = (tab: TestTab, id: string): Promise<object> =>
  tab.evaluate(`(({ x, y }) => ({ x: x + 5, y: y + 5 }))(${id}.getBoundingClientRect())`);

export async function rawFill({ send, evaluate }: TestTab, field: string, text: string): Promise<string> {
  await evaluate(`${field}.focus(), ${field}.select()`);
  await send("Input.insertText", { text });
  return evaluate(`${field}.value.slice(0, 100)`);
}

export async function rawBackspace({ send, evaluate }: TestTab): Promise<string> {
  const key = { key: "Backspace", windowsVirtualKeyCode: 8 };
  await Promise.all(["rawKeyDown", "keyUp"].map((type) => send("Input.dispatchKeyEvent", { type, ...key })));
  return evaluate("document.activeElement.value");
}
