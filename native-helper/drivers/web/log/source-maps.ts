/** Finds the file and line that a developer wrote for a place in the code that the page runs. */
import { AnyMap, originalPositionFor, type TraceMap } from "@jridgewell/trace-mapping";
import { sameOrigin, shortAddress } from "../origins.ts";
import type { Origin } from "./frames.ts";
import type { Frame } from "./stack.ts";

const MOST_BYTES = 32 * 1024 * 1024;
const MOST_MAPS = 16;
const LIBRARY = /\/node_modules\/|^[\w-]+-extension:/;

/** The browser loads it on the frame's behalf, as it does for its own developer tools. */
async function load({ session, frameId }: Origin, url: string): Promise<string> {
  const options = { disableCache: false, includeCredentials: true };
  const { stream: handle } = (await session.send("Network.loadNetworkResource", { frameId, url, options })).resource;
  if (!handle) return "";
  const chunks: Buffer[] = [];
  try {
    for (let size = 0; size < MOST_BYTES; size += chunks.at(-1)?.length ?? 0) {
      const { data, base64Encoded, eof } = await session.send("IO.read", { handle });
      chunks.push(Buffer.from(data, base64Encoded ? "base64" : "utf8"));
      if (eof) break;
    }
  } finally {
    session.post("IO.close", { handle });
  }
  return Buffer.concat(chunks).toString();
}

async function mapOf(origin: Origin, url: string): Promise<TraceMap | undefined> {
  // A page's own address is never asked for again, since that may do something. Its scripts are as they were written.
  if (url.split("#")[0] === origin.page.split("#")[0]) return undefined;
  const script = await origin.session.send("Page.getResourceContent", { frameId: origin.frameId, url }).then(
    ({ content, base64Encoded }) => (base64Encoded ? Buffer.from(content, "base64").toString() : content),
    () => load(origin, url),
  );
  const [, link] =
    /^\/\/# sourceMappingURL=(\S+)/.exec(script.slice(script.lastIndexOf("//# sourceMappingURL="))) ?? [];
  if (!link) return undefined;
  if (link.startsWith("data:")) return AnyMap(await (await fetch(link)).text(), url);
  const { href } = new URL(link, url);
  return sameOrigin(href, url) ? AnyMap(await load(origin, href), href) : undefined;
}

export class SourceMaps {
  readonly #maps = new Map<string, Promise<TraceMap | undefined>>();

  clear(): void {
    this.#maps.clear();
  }

  /** As `/src/Cart.tsx:12:5`: the innermost frame that is not a library's, or else the innermost. */
  async locate(frames: Frame[], origin: Origin): Promise<string | undefined> {
    for (const frame of frames) {
      if (LIBRARY.test(frame.url)) continue;
      const original = await this.#original(frame, origin);
      if (!LIBRARY.test(original.url)) return placeOf(original, origin.page);
    }
    return frames[0] && placeOf(frames[0], origin.page);
  }

  async #original(frame: Frame, origin: Origin): Promise<Frame> {
    // A script without a usable map is located as it runs.
    const loading = this.#maps.get(frame.url) ?? mapOf(origin, frame.url).catch(() => undefined);
    if (this.#maps.size >= MOST_MAPS) this.clear();
    this.#maps.set(frame.url, loading);
    const map = await loading;
    const found =
      map && originalPositionFor(map, { line: Math.max(1, frame.line + 1), column: Math.max(0, frame.column) });
    return found?.source ? { url: found.source, line: found.line - 1, column: found.column } : frame;
  }
}

export function placeOf({ url, line, column }: Frame, page: string): string {
  return `${shortAddress(url, page)}:${line + 1}:${column + 1}`;
}
