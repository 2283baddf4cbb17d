import { hasCode, Problem } from "../../src/protocol/errors.ts";
import * as messages from "../../src/protocol/inspector.ts";
import { quote } from "../../src/protocol/text.ts";
import { explain } from "../../src/protocol/wording.ts";
import type { Peer } from "../../src/shared/peer.ts";
import { type Call, withCall } from "../call.ts";
import type { App } from "../drivers/driver.ts";
import { findApp, runningApp } from "../engine/apps/admission.ts";
import { blockerOf, frontOf, instanceOf, type WindowHandle } from "../engine/apps/windows.ts";
import type { CallContext } from "../engine/context.ts";
import type { Shot } from "../engine/pixels/capture.ts";
import type { Question } from "../gate/prompts.ts";
import { snap } from "./frames.ts";
import { Mirror, type WithScope } from "./mirror.ts";
import { Pacer } from "./pacer.ts";

const FIND_MS = 10_000;
const WINDOWS_REST_MS = 100;
/** Nothing signals that an app has started, so one that is pinned and gone is looked for this often. */
const RETURN_MS = 1_000;

export interface Focus {
  handle: WindowHandle;
  /** The element that was acted on. */
  key?: string;
}

/** An address that means this copy of the app and no other. */
export function addressOfApp({ pid, id }: App): string {
  return pid === undefined || id.includes(":") ? id : String(pid);
}

function isSame(a: WindowHandle | undefined, b: WindowHandle | undefined): boolean {
  return a?.window.id === b?.window.id && (a && instanceOf(a.window.app)) === (b && instanceOf(b.window.app));
}

/** One visible inspector. It decides which window is on show, and keeps a `Mirror` of that one. */
export class Viewer {
  readonly #peer: Peer;
  readonly #within: WithScope;
  readonly #focus: () => Focus | undefined;
  readonly #question: () => Question | undefined;
  readonly #chooser = new Pacer(
    () => this.#choose(),
    (took) => Math.max(WINDOWS_REST_MS, 4 * took),
  );
  #subject: messages.Subject = {};
  #app: App | undefined;
  #acted: Focus | undefined;
  #mirror: Mirror | undefined;
  #told = "";
  #retry: NodeJS.Timeout | undefined;
  /** Goes up whenever a choice that is being made has been overtaken. */
  #turn = 0;

  /** `focus` tells where an agent last worked, and `question` what the user is being asked. */
  constructor(
    peer: Peer,
    contextFor: (call: Call) => CallContext,
    focus: () => Focus | undefined,
    question: () => Question | undefined,
  ) {
    this.#question = question;
    this.#peer = peer;
    this.#within = (ms, work) => withCall(ms, (call) => work(contextFor(call)));
    this.#focus = focus;
  }

  get mirror(): Mirror | undefined {
    return this.#mirror;
  }

  inspect(subject: messages.Subject): void {
    this.#subject = { ...subject };
    this.#acted = this.#focus();
    this.#app = undefined;
    this.#told = "";
    this.#turn++;
    this.#drop();
    this.#chooser.request();
  }

  /** A call is about to act here, or has ended. */
  follow(focus: Focus): void {
    if (this.shows(focus.handle) || !this.#subject.app) this.#acted = focus;
    const shown = this.#mirror?.handle.window.app;
    if (shown && instanceOf(shown) === instanceOf(focus.handle.window.app)) this.#mirror?.refresh();
    this.#chooser.request();
  }

  /** Another question is on top, or none is. */
  review(): void {
    this.#chooser.request();
  }

  shows(handle: WindowHandle): boolean {
    return isSame(this.#mirror?.handle, handle);
  }

  shoot(handle: WindowHandle, ms: number): Promise<Shot> {
    return this.#within(ms, (context) => snap(handle, context));
  }

  /** The window, or the dialog that has come up over it, or what is left of its app if it has closed. */
  shootOutcome({ window }: WindowHandle, ms: number): Promise<Shot> {
    return this.#within(ms, async (context) =>
      snap(await this.#present(window.app, window.id, false, context), context),
    );
  }

  close(): void {
    this.#turn++;
    this.#chooser.stop();
    clearTimeout(this.#retry);
    this.#drop();
  }

  /** Where a person who had been in this window would be now. One that is `pinned` gives way to its own dialogs. */
  async #present(app: App, id: string | undefined, pinned: boolean, context: CallContext): Promise<WindowHandle> {
    const { registry, access, call } = context;
    const handles = await registry.handles(app, call);
    const named = handles.find(({ window }) => window.id === id);
    const dialog = handles.find(
      ({ window }) => pinned && window.kind === "dialog" && window.active && window.owner === id,
    );
    const handle = named && !blockerOf(named, handles) ? (dialog ?? named) : frontOf(handles);
    if (!handle) throw new Problem("no-window", `${quote(app.name)} has no window`);
    if (!access.shows(handle.window)) throw new Problem("denied", "what that window shows is never offered");
    return handle;
  }

  /** The pinned app, or once that has quit, the next copy of it. */
  async #pinned(address: string, context: CallContext): Promise<App> {
    const subject = this.#subject;
    const { known } = subject;
    const named = known ? await runningApp(address, context).catch(() => undefined) : await findApp(address, context);
    const app = !known || named?.id === known.id ? named : await runningApp(known.id, context);
    if (!app)
      throw new Problem("no-app", `${quote(known?.name ?? address)} has quit, and is shown again when it starts`);
    context.access.requireOffered(app);
    subject.known = { id: app.id, name: app.name };
    if (subject === this.#subject) this.#app = app;
    return app;
  }

  async #find(question: Question | undefined, context: CallContext): Promise<WindowHandle | undefined> {
    const { app, window } = this.#subject;
    if (question?.place) return this.#present(question.place.window.app, question.place.window.id, false, context);
    if (app) return this.#present(this.#app ?? (await this.#pinned(app, context)), window, true, context);
    const followed = this.#focus()?.handle.window;
    // Nothing is shown before it is approved, or an agent that can see the editor could see any app by asking for it.
    if (question?.app && (question.kind === "access" || question.app.id !== followed?.app.id)) {
      throw new Problem(
        "not-approved",
        `${question.origin ?? quote(question.app.name)} is shown once the user has agreed`,
      );
    }
    return followed && this.#present(followed.app, followed.id, false, context);
  }

  async #choose(): Promise<void> {
    const turn = this.#turn;
    const question = this.#question();
    let showing: messages.Showing = {};
    clearTimeout(this.#retry);
    try {
      const handle = await this.#within(FIND_MS, (context) => this.#find(question, context));
      if (turn !== this.#turn) return;
      if (handle) showing = await this.#show(handle, question);
    } catch (error) {
      // An app that is only busy keeps its mirror, whose next signal asks again.
      if (turn !== this.#turn || (this.#mirror && hasCode(error, "timeout"))) return;
      this.#app = undefined;
      this.#drop();
      showing = { fault: explain(error), asked: question && {} };
      if (this.#subject.app) this.#retry = setTimeout(() => this.review(), RETURN_MS);
    }
    const text = JSON.stringify(showing);
    if (turn !== this.#turn || text === this.#told) return;
    this.#told = text;
    this.#peer.notify(messages.showingChanged, showing);
    // Only now, since a new window makes the page drop the picture and the tree that it has.
    this.#mirror?.start();
  }

  async #show(handle: WindowHandle, question: Question | undefined): Promise<messages.Showing> {
    if (!this.shows(handle)) this.#drop();
    this.#mirror ??= new Mirror(handle, this.#subject, this.#peer, this.#within, () => this.#chooser.request());
    const { app, id } = handle.window;
    const title = await this.#within(FIND_MS, async ({ passwords }) => passwords.mask(handle.window.title));
    return {
      window: { app: addressOfApp(app), appId: app.id, appName: app.name, id, title, live: await this.#mirror.live },
      acted: !question && isSame(this.#acted?.handle, handle) ? this.#acted?.key : undefined,
      asked: question?.place && { key: question.place.element },
    };
  }

  #drop(): void {
    this.#mirror?.stop();
    this.#mirror = undefined;
  }
}
