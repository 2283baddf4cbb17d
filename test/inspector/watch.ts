import * as feed from "../../src/protocol/inspector.ts";
import type { Deskhand } from "../support/agent.ts";

/** Connects as a visible inspector page does, and keeps all that it is sent. */
export async function watch(deskhand: Deskhand, subject: feed.Subject = {}) {
  const { peer } = await deskhand.user();
  const seen = { showing: [] as feed.Showing[], frames: [] as any[], trees: [] as any[], entries: new Map() };
  const note = (entries: feed.Entry[]) => entries.map((entry) => seen.entries.set(entry.id, entry));
  peer.on(feed.showingChanged, (showing) => seen.showing.push(showing));
  peer.on(feed.frameChanged, (frame) => seen.frames.push(frame));
  peer.on(feed.treeChanged, (tree) => seen.trees.push(tree));
  peer.on(feed.entriesChanged, note);
  note(await peer.request(feed.openInspector, null));
  await peer.request(feed.inspect, subject);
  const rows = (): feed.Row[] => seen.trees.at(-1)?.value?.rows ?? [];
  const shown = () => seen.showing.at(-1) ?? {};
  return { peer, seen, shown, rows, last: (): feed.Entry => [...seen.entries.values()].at(-1) };
}
