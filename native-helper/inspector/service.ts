import * as messages from "../../src/protocol/inspector.ts";
import type { Peer } from "../../src/shared/peer.ts";
import { type Call, withCall } from "../call.ts";
import { findApp } from "../engine/apps/admission.ts";
import type { CallContext } from "../engine/context.ts";
import type { Runner } from "../engine/runner.ts";
import type { Access } from "../gate/access.ts";
import { identityOf } from "../gate/approvals.ts";
import type { UserService } from "../server/connection.ts";
import { Session } from "../session.ts";
import { Feed } from "./feed.ts";
import { keysUnder, targetsOf } from "./targets.ts";
import type { Timeline } from "./timeline.ts";
import { addressOfApp, Viewer } from "./viewer.ts";

const LIST_MS = 20_000;
const GATHER_MS = 25;

/** Sends the timeline's changes a few at a time, for as long as the connection lasts. */
function relayTimeline(timeline: Timeline, peer: Peer): void {
  const changed = new Set<messages.Entry>();
  const flush = (): void => {
    peer.notify(messages.entriesChanged, [...changed]);
    changed.clear();
  };
  const onEntry = (entry: messages.Entry): void => {
    if (changed.size === 0) setTimeout(flush, GATHER_MS);
    changed.add(entry);
  };
  const onCleared = (): void => {
    changed.clear();
    peer.notify(messages.timelineCleared, null);
  };
  timeline.on("entry", onEntry).on("cleared", onCleared);
  void peer.closed.then(() => timeline.off("entry", onEntry).off("cleared", onCleared));
}

async function offeredApps(context: CallContext, newcomer: Access): Promise<messages.OfferedApp[]> {
  const { apps, failures } = await context.registry.all(context.call);
  if (apps.length === 0 && failures.length > 0) throw failures.at(-1);
  return apps
    .filter((app) => context.access.isOffered(app))
    .map((app) => ({
      ...identityOf(app),
      address: addressOfApp(app),
      off: newcomer.appLevel(app) === "off",
    }));
}

/** Adds the feed to the engine, and returns the service through which an editor reads it. */
export function inspectorService(runner: Runner): UserService {
  const feed = new Feed(runner.services.passwords);
  const { timeline, viewers } = feed;
  const {
    gate,
    services: { registry, passwords },
  } = runner;
  const newcomer = gate.accessOf(new Session({ client: "", session: "", role: "agent" }));
  runner.add(feed);
  let asked = gate.prompts.first();
  gate.on("change", () => {
    if (asked === gate.prompts.first()) return;
    asked = gate.prompts.first();
    for (const viewer of viewers) viewer.review();
  });
  return (peer, identity) => {
    // A shell may be an agent's, and what is served here needs no approval.
    if (identity.role !== "user") return;
    const session = new Session(identity);
    const contextFor = (call: Call): CallContext => runner.context(session, call);
    const viewer = new Viewer(
      peer,
      contextFor,
      () => feed.focus,
      () => gate.prompts.first(),
    );
    void peer.closed.then(() => {
      viewers.delete(viewer);
      viewer.close();
    });
    peer.serve(messages.openInspector, () => {
      if (!viewers.has(viewer)) relayTimeline(timeline, peer);
      viewers.add(viewer);
      return timeline.all();
    });
    peer.serve(messages.inspect, (subject) => {
      // An agent that was given the editor could otherwise look at any app through the inspector.
      if (subject.app) gate.requirePerson();
      viewer.inspect(subject);
      return null;
    });
    peer.serve(messages.targetOf, ({ key }) =>
      withCall(LIST_MS, async (call) =>
        passwords.maskData(await targetsOf(key, viewer.mirror?.tree, contextFor(call))),
      ),
    );
    peer.serve(messages.keysAt, (point) =>
      withCall(LIST_MS, (call) => keysUnder(point, viewer.mirror?.handle, contextFor(call))),
    );
    peer.serve(messages.listApps, () => withCall(LIST_MS, (call) => offeredApps(contextFor(call), newcomer)));
    peer.serve(messages.listWindows, ({ app }) => {
      gate.requirePerson();
      return withCall(LIST_MS, async (call) => {
        const handles = await registry.handles(await findApp(app, contextFor(call)), call);
        return handles
          .filter(({ window }) => gate.accessOf(session).shows(window))
          .map(({ window: { id, title, kind } }) => ({ id, title: passwords.mask(title), kind }));
      });
    });
    peer.serve(messages.picturesOf, ({ id }) => timeline.pictures(id));
    peer.serve(messages.clearTimeline, () => {
      timeline.clear();
      return null;
    });
  };
}
