/** Everything that the helper can ask of a document. It runs in an isolated world, which the page cannot see. */
import { LIMITS } from "../../../../src/protocol/limits.ts";
import type { Point, Rect } from "../../../../src/protocol/node.ts";
import type { Direction, ReadRequest } from "../../driver.ts";
import type { Measurement } from "../../measurements.ts";
import {
  type Aimed,
  aimAtNode,
  aimAtPoint,
  aimThroughFrame,
  drawnElement,
  scrollClearOfEdges,
  shownPart,
} from "./aim.ts";
import { finishAnimations } from "./animations.ts";
import { Bridge, type HookCommand, type HookMessage } from "./bridge.ts";
import { CERTAIN } from "./cause.ts";
import { awaitContent } from "./content.ts";
import { awaitLeaving } from "./covers.ts";
import { adoptClosedRoot, elementAt, focusedElement, isInside, lineage, viewport } from "./dom.ts";
import {
  accepts,
  announce,
  type Entry,
  enter,
  type FieldKind,
  focus,
  hasFocus,
  insertAtOnce,
  kindOf,
  lineUp,
  takesMarkup,
} from "./fields.ts";
import { Follow, type FollowRequest } from "./follow.ts";
import { noteHandlers, takeUnasked } from "./handlers.ts";
import { takeSuspects } from "./hosts.ts";
import { htmlOf } from "./html.ts";
import { infer } from "./inference.ts";
import { keyOf, liveNode, setKeyPrefix } from "./keys.ts";
import { differs } from "./ledger.ts";
import { record, watch } from "./listen.ts";
import { listenForNews } from "./news.ts";
import { partsFrom, spread } from "./parts.ts";
import { pastRequests } from "./past-requests.ts";
import { farSideOf, isPlainRating, restBeside, starsOf } from "./plain-ratings.ts";
import { expectProbe, missedProbe } from "./probe.ts";
import { type Reading, readDocument, seen } from "./read.ts";
import { report } from "./report.ts";
import { roleOf } from "./roles.ts";
import { wheelSpot } from "./scrolling.ts";
import { type Answer, type Settled, settle } from "./settle.ts";
import { findReadout, isSliderHandle, valueOfHandle, wayAlongTrack } from "./sliders.ts";
import { nextFrame, nextTask } from "./timers.ts";
import { twistyOf } from "./twisty.ts";

export interface Ahead {
  reading: string;
  explained: string[];
  /** Nothing was left out that a search could have found. */
  complete: boolean;
}

let bridge: Bridge<HookCommand, HookMessage> | undefined;
let following: Follow | undefined;
let restoreChoice: (() => void) | undefined;

function node(key: string): Node {
  const found = liveNode(key);
  if (!found) throw new DOMException("the element is gone", "NotFoundError");
  return found;
}

function element(key: string): Element {
  return lineage(node(key))[0] ?? document.documentElement;
}

/** Does by script what stands in for the input. */
function asInput(work: () => void): void {
  following?.arrive();
  following?.cause.enter(CERTAIN);
  work();
}

const api = {
  identify: setKeyPrefix,
  element,
  takeSuspects,
  takeUnasked,
  noteHandlers,
  adoptClosedRoot,
  watch,
  record,
  accepts,
  awaitContent,
  viewport,
  pastRequests,

  /** As one string, which the protocol passes on far faster than it does a tree of objects. */
  read(request: ReadRequest, view: Rect | undefined, watched: boolean): string {
    const reading: Reading = readDocument(request, view);
    listenForNews();
    if (watched) watch(true);
    return JSON.stringify(reading);
  },

  html: (key: string | undefined): string => htmlOf(key ? node(key) : document, LIMITS.text),

  async aim(key: string): Promise<Aimed> {
    const target = node(key);
    const arrived = await finishAnimations((moving) => isInside(target, moving));
    const aimed = aimAtNode(node(key));
    // A dialog that is fading out covers the page for a moment longer.
    const left = aimed.cover && ((await finishAnimations(() => true)) || (await awaitLeaving(aimed.cover)));
    if (!left) return arrived ? { ...aimed, scrolled: true } : aimed;
    await nextFrame();
    return { ...aimAtNode(node(key)), scrolled: true };
  },

  isRating: (key: string): boolean => isPlainRating(element(key)),

  /** `rest` is the way from the star to a place off the rating. */
  async aimAtStar(key: string, index: number): Promise<{ aimed: Aimed; rest: Point }> {
    const star = starsOf(element(key))[index];
    if (!star) throw new DOMException("the star is gone", "NotFoundError");
    const aimed = await api.aim(keyOf(star));
    const rest = restBeside(element(key));
    if (!aimed.point) return { aimed, rest };
    const point = farSideOf(star, aimed.point);
    return { aimed: { ...aimed, point }, rest: { x: rest.x - point.x, y: rest.y - point.y } };
  },

  /** Where to take hold of a slider's handle, and how far it must go. */
  aimAlongTrack(key: string, value: number): { aimed: Aimed; by: Point } | undefined {
    const by = wayAlongTrack(element(key), value);
    return by && { aimed: aimAtNode(node(key)), by };
  },

  aimAtPoint,
  aimThroughFrame: (key: string, point: Point): Aimed => aimThroughFrame(element(key), point),

  wheelSpot(at: string | Point | undefined, direction: Direction): ReturnType<typeof wheelSpot> {
    const spot = wheelSpot(typeof at === "string" ? node(at) : at && elementAt(at), direction);
    return typeof at === "object" ? { ...spot, point: at } : spot;
  },

  /** True if it was out of view before and is in view now. */
  reveal(key: string): boolean {
    const target = drawnElement(node(key));
    asInput(() => target.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" }));
    return shownPart(target, target.getBoundingClientRect()).height > 0;
  },

  kindOf: (key: string): FieldKind => kindOf(element(key)),

  /** Aims at a field if asked to, and focuses it. Without a key, describes whatever has the focus. */
  async enter(
    key: string | undefined,
    aims: boolean,
    mode?: "replace" | "append" | "keys",
    text?: string,
  ): Promise<Entry> {
    const aimed = key && aims ? await api.aim(key) : undefined;
    if (aimed && !aimed.point) return { aimed, ...(await enter(undefined)) };
    const focused = key ? undefined : focusedElement();
    const frame = focused && roleOf(focused) === "iframe" ? keyOf(focused) : undefined;
    return { aimed, frame, ...(await enter(key ? node(key) : undefined, mode, text)) };
  },

  /** Selects what a later part of a split field holds, if the page has handed the focus on to it. */
  async selectPart(key: string, index: number): Promise<void> {
    await api.catchUp().then(nextFrame);
    const part = partsFrom(liveNode(key))[index];
    if (part && part === focusedElement()) part.select();
  },

  twistyOf: (key: string): ReturnType<typeof twistyOf> => twistyOf(element(key)),

  focusAsInput(key: string): boolean {
    asInput(() => focus(node(key)));
    return hasFocus(node(key));
  },

  setValue(key: string, value: string): void {
    const input = element(key) as HTMLInputElement;
    asInput(() => {
      input.value = value;
      announce(input);
    });
  },

  /** False if it has sent nothing, and the text must go the usual way, which stops it if the focus has moved. */
  insertLines(key: string, text: string): boolean {
    const field = element(key);
    if (focusedElement() !== field || !takesMarkup()) return false;
    asInput(() => insertAtOnce(field, text));
    return true;
  },

  /** The character that will choose the option. Without one, the option has been chosen by script. */
  choose(selectKey: string, optionKey: string): string | undefined {
    const select = element(selectKey) as HTMLSelectElement;
    const option = element(optionKey) as HTMLOptionElement;
    const { selectedIndex } = select;
    let char: string | undefined;
    asInput(() => {
      char = lineUp(select, option);
      if (char) return;
      option.selected = true;
      announce(select);
    });
    const undo = new AbortController();
    select.addEventListener("input", () => undo.abort(), { signal: undo.signal });
    restoreChoice = (): void => {
      if (char && !undo.signal.aborted) select.selectedIndex = selectedIndex;
      undo.abort();
    };
    return char;
  },

  /** Puts a select back as it was, if the page kept the key from it. */
  endChoice: (): void => restoreChoice?.(),

  /** A page may show a slider's new value a frame after the key, so one that is still at `before` is given that. */
  async numberIn(key: string, before?: number): Promise<number | undefined> {
    const slider = element(key);
    const read = (): number | undefined =>
      isSliderHandle(slider) ? valueOfHandle(slider) : Number(slider.ariaValueNow);
    if (read() === before) await nextFrame();
    if (read() === undefined) findReadout(slider);
    return read();
  },

  /** How a secret field compares with the text, since its value never leaves the page. */
  compareSecret(key: string, text: string, whole: boolean): { length: number; matches: boolean } {
    const field = element(key) as HTMLInputElement;
    const parts = partsFrom(field).slice(0, spread(field, text)?.length ?? 0);
    const value = (parts.length > 0 ? parts : [field]).map((part) => part.value).join("");
    return { length: value.length, matches: whole ? value === text : value.includes(text) };
  },

  /** Waits for the wrappers in the page's world to hand over their end of the bridge. */
  expectHooks(handshake: string): void {
    const connect = (event: Event): void => {
      event.stopImmediatePropagation();
      bridge = new Bridge((event as FocusEvent).relatedTarget as Element, "isolated", (message) =>
        following?.hear(message),
      );
    };
    addEventListener(handshake, connect, { once: true, capture: true });
  },

  follow(request: FollowRequest): void {
    following?.stop();
    following = new Follow(request, bridge);
  },

  /** Goes on following after a dialog has held the page still. */
  resume(lease: number): void {
    following?.renew(lease);
    following?.arrive(false);
  },

  /** Lets the page finish what a part of the input has begun, such as the render of a dragged item's new place. */
  async catchUp(): Promise<void> {
    await nextTask().then(() => nextTask());
    if (following?.cause.pending.size || following?.cause.hiddenTimerAt) await nextFrame();
  },

  /** With `next`, also makes the read that is sure to follow and explains it, which saves two round trips. */
  async settle(
    patience: number,
    answers: Answer[],
    next?: ReadRequest,
  ): Promise<(Settled & { ahead?: Ahead }) | undefined> {
    const settled = following && (await settle(following, patience, answers));
    if (!settled || !next || following?.leaving) return settled;
    const reading = api.read(next, undefined, false);
    const complete = [...seen.nodes.values()].every(({ more, role }) => !more && role !== "combobox");
    return { ...settled, ahead: { reading, complete, explained: api.explain(false) } };
  },

  /** The keys of the nodes that the input has changed. After a navigation, that is all that came or went. */
  explain(navigated: boolean): string[] {
    if (!following?.before) return [];
    const { ledger, before, dismissal } = following;
    const certain = ledger.explain(before, seen, navigated);
    if (dismissal.isAll(certain, before, seen, ledger.caused)) {
      report({ dismissed: true });
      return certain;
    }
    // Beside an effect that is certain, the doubtful changes decide nothing, and are only worth showing.
    if (!differs(certain, before, seen) || !following.trust(ledger.doubtful(true), following.doubtfulFields(true)))
      return certain;
    return [...certain, ...ledger.explain(before, seen, navigated)];
  },

  expectProbe,
  missedProbe,

  scrollClearOfEdges: (keys: string[]): boolean => scrollClearOfEdges(keys.map(node)),

  infer: async (patience: number): Promise<Measurement[]> => (following ? infer(following, patience) : []),

  unfollow(id: string): void {
    if (following?.request.id !== id) return;
    following.stop();
    following = undefined;
  },
};

export type PageApi = typeof api;
export { api };
