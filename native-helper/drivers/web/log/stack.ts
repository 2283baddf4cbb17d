/** The frames of a JavaScript stack, from the protocol or from an error's own text. */
import type { Protocol } from "devtools-protocol";

/** Lines and columns count from 0, as in the protocol. */
export interface Frame {
  url: string;
  line: number;
  column: number;
}

const MOST_FRAMES = 8;
const FRAME_LINE = /^ {4}at (?:[^(\n]*\()?((?:https?|file):\/\/\S+):(\d+):(\d+)\)?$/gm;

export function withoutStack(description: string): string {
  return description.split("\n    at ", 1)[0] ?? "";
}

export function framesIn(description: string): Frame[] {
  return [...description.matchAll(FRAME_LINE)]
    .slice(0, MOST_FRAMES)
    .map(([, url = "", line, column]) => ({ url, line: Number(line) - 1, column: Number(column) - 1 }));
}

/** Code with no address is left out: Deskhand's own wrappers, and what was evaluated. */
export function framesOf(stack: Protocol.Runtime.StackTrace | undefined): Frame[] {
  return (stack?.callFrames ?? [])
    .filter(({ url }) => URL.canParse(url))
    .slice(0, MOST_FRAMES)
    .map(({ url, lineNumber, columnNumber }) => ({ url, line: lineNumber, column: columnNumber }));
}
