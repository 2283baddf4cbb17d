/** Follows one input through this document: its events, the work they start, and the changes that work makes. */
import type { Measurement } from "../../measurements.ts";
import { changedByHover, Guard } from "./arrival.ts";
import type { Bridge, HookCommand, HookMessage } from "./bridge.ts";
import { Cause, CERTAIN, type Level, LIKELY, NONE } from "./cause.ts";
import { Dismissal } from "./dismissal.ts";
import { isElement, isInside, lineage } from "./dom.ts";
import { FieldWatch } from "./field-watch.ts";
import { copiesSomething, Handiwork } from "./handiwork.ts";
import { Hands, PRESSES } from "./hands.ts";
import { Ledger, type Untraced } from "./ledger.ts";
import { keepRouted, Listening } from "./listening.ts";
import { Looks } from "./looks.ts";
import { nameOf } from "./names.ts";
import { expectNews, isHandlingInput, pauseNews, remember, WATCHED } from "./news.ts";
import { Provenance, REPLY_MS } from "./provenance.ts";
import { keepInSight, type Seen, seen } from "./read.ts";
import { report } from "./report.ts";
import { roleOf, words } from "./roles.ts";
import { ScrollWatch } from "./scroll-watch.ts";
import { nextTask, startTimer } from "./timers.ts";
import { caret } from "./unseen.ts";
import { Validation } from "./validation.ts";

export interface FollowRequest {
  /** Names this action to the other frames of the same origin. */
  id: string;
  /** The events that are the input itself. None in a document that the input does not go to. */
  events: string[];
  /** These belong to it too, but only once it has begun. */
  afterwards?: string[];
  /** Where they should arrive. Events that would go elsewhere are stopped. */
  target?: string;
  /** Scrolling, or a move of focus or the caret, is what this input is for. */
  scrolls?: boolean;
  movesCaret?: boolean;
  /** Moves of the pointer belong to the input, but only once the button is down. */
  drags?: boolean;
  /** After this many ms everything is put back unasked, since the helper may have died. */
  lease: number;
}

/** The browser fires these in the same task as the input, as what the input does by default. */
const CONSEQUENCES = words(
  "beforeinput input change submit formdata reset invalid beforetoggle cancel command search copy cut paste",
);
const GRACE_MS = 1500;
/** How long work that was left running may still change the page. */
const LATE_MS = 10_000;
/** Ends whatever an earlier helper left running in this document, from a world that this one cannot reach. */
const TAKE_OVER = "deskhand-take-over";
export class Follow {
  readonly ledger = new Ledger();
  readonly cause = new Cause({
    infer: (event) => this.#infer(event),
    onSpan: (level, open) => this.#span(level, open),
  });
  readonly scrolling = new ScrollWatch();
  readonly request: FollowRequest;
  /** The read that the engine compares against: the last one before the input arrived. */
  before: Seen | undefined;
  caret: ReturnType<typeof caret> | undefined;
  looks: Looks | undefined;
  handiwork: Handiwork | undefined;
  fileInput: HTMLInputElement | undefined;
  /** The browser is about to follow a link out of this document. */
  leaving = false;
  stopped = false;
  lastInput = performance.now();
  lastResponse = 0;
  /** When the input arrived, by `Date.now()`. */
  arrivedAt = 0;
  /** A person has used the page meanwhile, or a message has come too late to pass for an answer. */
  disturbed = false;
  /** The input has loaded a module, whose work cannot be followed. */
  loadedCode = false;
  readonly hands = new Hands();
  readonly dismissal = new Dismissal();
  readonly validation = new Validation();
  readonly provenance: Provenance;
  /** Called whenever there is a reason to see again whether the work has ended. */
  wake = (): void => {};
  readonly #bridge: Bridge<HookCommand, HookMessage> | undefined;
  readonly fields = new FieldWatch();
  readonly #observer = new MutationObserver((records) => this.#sort(records));
  readonly #listening = new Listening();
  readonly #watched = new Set<Node>();
  readonly #guard: Guard;
  readonly #url = location.href;
  #inInputTask = false;
  /** The button has just gone down. What follows by default is the last field losing its focus. */
  #blurring = false;
  #announced = false;
  #lease = 0;
  #pressedButton = false;

  constructor(request: FollowRequest, bridge: Bridge<HookCommand, HookMessage> | undefined) {
    this.request = request;
    this.#bridge = bridge;
    this.#guard = new Guard(request.target);
    this.provenance = new Provenance(this, () => bridge?.call({ op: "source" }) ?? 0);
    dispatchEvent(new Event(TAKE_OVER));
    this.#listen(window, TAKE_OVER, () => this.stop());
    this.renew(request.lease);
    keepRouted();
    pauseNews(true);
    for (const type of new Set([...request.events, ...(request.afterwards ?? []), ...PRESSES]))
      this.#listen(window, type, (event) => this.#input(event));
    this.#listen(window, "pointerover", (event) => this.#guard.entered(event));
    this.#listen(window, request.id, (event) => this.cause.running === CERTAIN && event.preventDefault());
    // A page that is kept for going back must not come back with the wrappers still in it.
    this.#listen(window, "pagehide", () => this.stop());
    this.#watch(document);
    for (const root of seen.roots) this.#watch(root);
    bridge?.call({ op: "start" });
  }

  /** Marks the start of the input. It is called by the first event, or before a change that script makes in its place. */
  arrive(running = true): void {
    this.lastInput = performance.now();
    if (this.before) return;
    this.#sort(this.#observer.takeRecords(), NONE);
    this.before = seen;
    this.arrivedAt = Date.now();
    for (const root of seen.roots) this.#watch(root);
    this.fields.take(seen);
    if (this.request.movesCaret) this.caret = caret();
    if (this.request.scrolls) this.scrolling.expect(true);
    if (this.request.events.includes("mouseover")) this.ledger.caused.uncovered.add(document.documentElement);
    else for (const element of changedByHover()) this.ledger.noise.moved.add(element);
    this.#announced ||= running;
    report({ reached: true, running: this.#announced });
  }

  /** Answers the wrappers in the page's world. */
  hear(message: HookMessage): number | undefined {
    const { cause } = this;
    if (message.op === "arriving" || message.op === "arrived") {
      this.fields.compare(message.op === "arrived" ? this.ledger.caused : this.ledger.noise);
      return undefined;
    }
    if (message.op === "thrown") cause.enter(cause.levelOf(message.source));
    if (!("id" in message) && !cause.level()) this.#announce(false);
    if (message.op === "begin") {
      const id = cause.begin(message.kind, message.delay);
      this.provenance.began(message.kind, id !== 0);
      const listener = window.event?.currentTarget;
      if (id && message.requests)
        report({ requests: listener === window || listener === document ? "page-wide" : "own" });
      return id;
    }
    if ("id" in message) {
      if (cause.pending.get(message.id)?.kind === "request") this.lastResponse = performance.now();
      cause.pending.delete(message.id);
      if (message.op === "run") cause.enter(cause.levelOf(message.id));
      this.wake();
    } else if (message.op === "rejected" ? this.provenance.mayReject : cause.level()) {
      if (message.op === "scroll") this.scrolling.expect(true);
      else if (message.op === "traverse") this.#expectNavigation({ traverses: true });
      else if (message.op === "download") report({ leaves: true });
      else if (message.op === "copied") tell({ of: "clipboard-written" });
      else if (message.op === "asks") tell({ of: "browser-asks", about: message.about });
      else if (message.op === "failed") report({ mayThrow: message.text });
      else if ("text" in message) report({ threw: message.text });
    }
    return undefined;
  }

  doubtfulFields(evenDigits: boolean): Element[] {
    this.fields.compare(this.ledger.noise);
    return this.cause.begun > 0 ? this.fields.changedOnce(evenDigits) : [];
  }

  /** Counts these changes and fields as the input's after all, and says whether there were any. */
  trust(changes: Untraced[], fields: Element[]): boolean {
    const { caused, noise } = this.ledger;
    for (const field of fields) {
      noise.restated.delete(field);
      caused.restated.add(field);
    }
    for (const { record } of changes) {
      noise.forget(record);
      caused.add(record);
    }
    return changes.length + fields.length > 0;
  }

  renew(lease: number): void {
    clearTimeout(this.#lease);
    // The second timer lets a renewal in first, if a dialog held the page still past the end of the lease.
    this.#lease = startTimer(() => {
      this.#lease = startTimer(() => this.stop(), GRACE_MS);
    }, lease);
  }

  stop(): void {
    if (this.stopped) return;
    clearTimeout(this.#lease);
    const { ledger, cause } = this;
    remember(ledger.untraced.filter((change) => !ledger.isSuspect(change)));
    remember(
      ledger.caused.records.flatMap((record) => (record.attributeName ? { record, at: 0, source: "input" } : [])),
    );
    for (const { kind, due } of cause.pending.values())
      expectNews(
        performance.timeOrigin + Math.min(due + (kind === "request" ? LATE_MS : REPLY_MS), performance.now() + LATE_MS),
      );
    pauseNews(false);
    this.stopped = true;
    this.#listening.end();
    this.#observer.disconnect();
    this.#bridge?.call({ op: "stop" });
    this.cause.pending.clear();
    this.wake();
  }

  #listen(target: EventTarget, type: string, listener: (event: Event) => unknown): void {
    if (!this.stopped) this.#listening.add(target, type, listener, { capture: true, passive: type === "wheel" });
  }

  #watch(root: Document | ShadowRoot): void {
    if (this.#watched.has(root)) return;
    this.#watched.add(root);
    this.#observer.observe(root, WATCHED);
    const target = root === document ? window : root;
    for (const type of CONSEQUENCES) this.#listen(target, type, (event) => this.#consequence(event));
    this.#listen(target, "scroll", (event) => this.scrolling.saw(event));
    this.#listen(target, "scrollend", (event) => this.scrolling.sawEnd(event));
  }

  #isOwn(event: Event): boolean {
    const idling = this.request.drags && event.type.endsWith("move") && (event as MouseEvent).buttons === 0;
    const { events, afterwards } = this.request;
    const belongs = events.includes(event.type) || (this.before !== undefined && afterwards?.includes(event.type));
    return event.isTrusted && !this.hands.isPersons(event) && belongs === true && !idling;
  }

  #input(event: Event): void {
    if (!this.#isOwn(event)) {
      if (event.isTrusted && PRESSES.includes(event.type) && this.hands.isPersons(event)) this.#yieldToPerson();
      return;
    }
    if (this.#guard.stops(event, this.lastInput, this.before === undefined)) {
      this.#creditHover();
      return;
    }
    this.#claim(event);
    if (event.type === "wheel" || event.type === "keydown") this.scrolling.pushed(event);
    if (event.type === "pointerdown" || event.type === "keydown")
      this.handiwork ??= new Handiwork(event, this.request.drags === true);
    if (event.type === "click" || event.type === "keydown") this.looks ??= new Looks(this.ledger, event);
    if (event.type === "click" && (event as MouseEvent).detail > 0) this.dismissal.clicked(event);
    if (event.type === "click") this.validation.saw(event);
    this.#pressedButton ||=
      event.type === "click" && event.composedPath().some((at) => at instanceof HTMLButtonElement);
    const link = event.type.endsWith("click") && event.composedPath().find((at) => at instanceof HTMLAnchorElement);
    if (!link || !/^(https?|file|blob|data):/.test(link.href)) return;
    this.#expectNavigation({ link: link.href });
    void nextTask("user-blocking").then(() => {
      if (event.defaultPrevented || link.isContentEditable) return;
      this.leaving = !link.hash;
      report({ leaves: true });
    });
  }

  /** Where the pointer's coming has done the press's work, its changes are the input's. */
  #creditHover(): void {
    const { opened } = this.#guard;
    if (!opened || this.before) return;
    this.before = seen;
    const changes = this.ledger.untraced.filter(({ record }) => isInside(record.target, opened));
    this.trust(changes, []);
    this.ledger.caused.uncovered.add(opened);
  }

  #claim(event: Event): void {
    this.arrive();
    this.cause.adopt(event);
    // In a list box, though, it is the button's going down that selects.
    this.#blurring = event.type === "mousedown" && !(event.composedPath()[0] instanceof HTMLOptionElement);
    if (this.#inInputTask) return;
    this.#inInputTask = true;
    void nextTask("user-blocking").then(() => this.#endInputTask());
  }

  #endInputTask(): void {
    if (!this.#inInputTask) return;
    this.#inInputTask = false;
    this.#announce(this.cause.running === CERTAIN);
    this.fields.compare(this.#blurring ? this.ledger.noise : this.ledger.caused);
  }

  /** The browser runs input before any other task, so a person's may come before the end of ours has been seen. */
  #yieldToPerson(): void {
    this.disturbed = true;
    this.#endInputTask();
  }

  #consequence(event: Event): void {
    const byScript = this.cause.running !== NONE;
    if (!event.isTrusted || !((this.#inInputTask && !this.#blurring) || this.cause.level())) return;
    this.cause.adopt(event);
    if (event.type === "submit") this.validation.saw(event);
    if (event.type === "formdata") report({ submits: true });
    const [target] = event.composedPath();
    if (!isElement(target)) return;
    if (target instanceof HTMLInputElement && target.files) this.fileInput = target;
    if (event.type === "copy" && copiesSomething(target)) tell({ of: "selection-copied" });
    if (event.type === "beforetoggle") this.ledger.caused.uncovered.add(target);
    // A script that checks a field while it is being filled in fires this too, and holds nothing back.
    if (event.type === "invalid" && (!byScript || this.#pressedButton)) {
      const detail = `${nameOf(target, roleOf(target))}: ${(target as HTMLInputElement).validationMessage}`;
      tell({ of: "form-invalid", detail });
    }
  }

  #expectNavigation(message: { link: string } | { traverses: true }): void {
    this.provenance.navigates = true;
    report(message);
    if (!("link" in message) || message.link.split("#")[0] !== location.href.split("#")[0]) return;
    this.scrolling.expect(getComputedStyle(document.documentElement).scrollBehavior === "smooth");
  }

  #infer(event: Event | undefined): Level {
    if (event && this.#isOwn(event) && !this.#guard.tripped) {
      this.#claim(event);
      return CERTAIN;
    }
    return this.provenance.of(event);
  }

  /** The input put this element there or changed it, or something close around it. */
  touched(element: Element): boolean {
    const { caused, noise } = this.ledger;
    const near = lineage(element).slice(0, 3);
    if (near.some((at) => at !== document.body && (caused.attributes.has(at) || caused.uncovered.has(at)))) {
      return !noise.attributes.has(element) || caused.attributes.has(element);
    }
    return caused.replaced([element]);
  }

  #span(level: Level, open: boolean): void {
    if (this.stopped) return;
    const own = open ? this.#inInputTask && !this.#blurring : level === CERTAIN;
    if (open && !this.before && this.request.events.length === 0) this.before = seen;
    this.fields.compare(own ? this.ledger.caused : this.ledger.noise);
    // The events of one input follow one another with nothing in between, and are reported as one stretch.
    if (open || !this.#inInputTask) this.#announce(open && level === CERTAIN);
    if (open) return;
    if (location.href !== this.#url) this.provenance.navigates = true;
    this.wake();
    this.provenance.ran(level);
  }

  #announce(running: boolean): void {
    if (running !== this.#announced) report({ running });
    this.#announced = running;
  }

  #sort(records: MutationRecord[], level: Level = this.cause.level()): void {
    const { ledger } = this;
    for (const record of records) {
      const byDefault = this.#inInputTask && record.attributeName === "open";
      if (level !== CERTAIN && !byDefault) ledger.addUntraced(record, level === LIKELY ? "reply" : sourceOfChange());
      else {
        ledger.caused.add(record);
        this.dismissal.changed(record);
        for (const node of record.attributeName ? [record.target] : record.addedNodes)
          if (isElement(node)) keepInSight(node);
      }
    }
  }
}

/** What the code that is running, which is not the input's, is known to be answering. */
function sourceOfChange(): Untraced["source"] {
  const { event } = window;
  if (event instanceof MessageEvent && !(event.target instanceof MessagePort) && event.source !== window)
    return "message";
  return isHandlingInput() ? "input" : "unknown";
}

function tell(measurement: Measurement): void {
  report({ measurement });
}
