/** Keeps the helper's script small. V8 holds all of its text for as long as the helper runs. */
import type { Plugin } from "esbuild";

/** Large parts of the libraries that the helper has no use for. */
const UNUSED = [
  // Commands are sent by name, with no description of the protocol.
  /chrome-remote-interface\/lib\/protocol\.json$/,
  // An X server, and the extensions for drawing.
  /x11\/lib\/(xserver\/|ext\/(glx|render|xv|dri3|present|apple-wm)\b)/,
  // Only introspection reads XML.
  /node_modules\/xml2js\//,
];

export const trimPlugin: Plugin = {
  name: "trim",
  setup(bundler): void {
    for (const filter of UNUSED) bundler.onLoad({ filter }, () => ({ contents: "", loader: "empty" }));
  },
};

/** One character beyond Latin-1 doubles the memory of a whole script, and esbuild leaves those in regular expressions. */
export function asAscii(code: string): string {
  return code.replace(/[^\0-\x7f]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
