/** A connected browser or Electron app, and its tabs. */
import { EventEmitter } from "node:events";
import type { Protocol } from "devtools-protocol";
import { Problem } from "../../../src/protocol/errors.ts";
import type { Call } from "../../call.ts";
import type { App, Window } from "../driver.ts";
import type { Connection, Session } from "./cdp.ts";
import { Tab } from "./tab.ts";
import { Titles } from "./titles.ts";

type TargetInfo = Protocol.Target.TargetInfo;

/** Parts of the browser's own interface that are built as pages. */
const INTERNAL = /^(devtools:|chrome-untrusted:|\w+:\/\/(omnibox-popup|[^/]*\.top-chrome)\b)/;

/** Tabs announce their coming, going and address. Only which one is in front can go stale, and for this long. */
const LISTING_MS = 40;

export function tabId(targetId: string): string {
  return `t${targetId.slice(0, 6).toLowerCase()}`;
}

export function isTab({ type, subtype, url }: TargetInfo): boolean {
  return (type === "page" || type === "webview") && !subtype && !INTERNAL.test(url);
}

export class Browser extends EventEmitter<{ tab: [Tab]; targets: [] }> {
  readonly session: Session;
  readonly #connection: Connection;
  readonly #tabs = new Map<string, Promise<Tab>>();
  readonly #attached = new Set<Tab>();
  readonly #titles = new Titles();
  /** The tabs that are listed with the state of the window around them, which takes a question for each. */
  readonly #framed = new Set<string>();
  #targets: TargetInfo[] = [];
  #listing: { at: number; answer: Promise<Protocol.Target.GetTargetsResponse> } | undefined;

  constructor(connection: Connection) {
    super();
    this.setMaxListeners(0);
    this.#connection = connection;
    this.session = connection.root;
    for (const event of ["Target.targetCreated", "Target.targetDestroyed", "Target.targetInfoChanged"] as const) {
      this.session.on(event, () => {
        this.forgetListing();
        this.emit("targets");
      });
    }
    for (const event of ["Target.targetCreated", "Target.targetInfoChanged"] as const)
      this.session.on(event, ({ targetInfo }) => this.#titles.announced(targetInfo));
    this.session.on("Target.targetDestroyed", ({ targetId }) => {
      this.#titles.forget(targetId);
      this.#framed.delete(targetId);
    });
    this.session.post("Target.setDiscoverTargets", { discover: true, filter: [{ type: "page" }, { type: "webview" }] });
  }

  get attached(): Tab[] {
    return [...this.#attached];
  }

  /** Asks the browser alone, so a tab that is frozen or discarded is listed like any other. */
  async windows(app: App, call: Call): Promise<Window[]> {
    const filter = [{ type: "page" }, { type: "webview" }, { type: "tab" }];
    if (!this.#listing || performance.now() - this.#listing.at > LISTING_MS) {
      this.#listing = { at: performance.now(), answer: this.session.send("Target.getTargets", { filter }) };
    }
    const { targetInfos } = await call.race(this.#listing.answer);
    this.#targets = targetInfos.filter(isTab);
    // Only a tab's outer target says whether it is in front, and only its address and title tie it to its page.
    const strip = targetInfos.filter(({ type }) => type === "tab");
    const windows = await Promise.all(
      this.#targets.map(async (target): Promise<Window> => {
        const { targetId, title, url } = target;
        const twins = strip.filter((outer) => outer.url === url && outer.title === title);
        const fronts = twins.filter(({ embedderData }) => embedderData?.tabActive).length;
        const certain = twins.every(({ embedderData }) => embedderData) && (fronts === 0 || fronts === twins.length);
        const active = certain && twins.length > 0 ? fronts > 0 : await this.#isShowing(targetId, call);
        return {
          id: tabId(targetId),
          app,
          title: this.#titles.of(target),
          url: this.#staysAt(targetId) ?? url,
          kind: "tab",
          ...(active && { active }),
          ...(this.#framed.has(targetId) && (await call.race(this.#frameOf(targetId)))),
        };
      }),
    );
    return windows.sort((a, b) => Number(b.active ?? false) - Number(a.active ?? false));
  }

  /** While a page asks whether it may be left, the browser already gives the address that it would go to. */
  #staysAt(targetId: string): string | undefined {
    const { dialog } = this.attached.find((tab) => tab.targetId === targetId) ?? {};
    return dialog?.type === "beforeunload" ? dialog.url : undefined;
  }

  /** From now on, the tab is listed with its window's state. */
  followFrame(targetId: string): void {
    this.#framed.add(targetId);
  }

  forgetListing(): void {
    this.#listing = undefined;
  }

  knows(windowId: string): boolean {
    return this.#targets.some(({ targetId }) => tabId(targetId) === windowId);
  }

  targetOf(windowId: string): string {
    const target = this.#targets.find(({ targetId }) => tabId(targetId) === windowId);
    if (!target) throw new Problem("no-window", "the tab has closed", { next: "List the tabs with apps." });
    return target.targetId;
  }

  async tab(targetId: string, call: Call): Promise<Tab> {
    const known = this.#tabs.get(targetId) ?? this.#attach(targetId);
    this.#tabs.set(targetId, known);
    const tab = await call.race(known);
    tab.record();
    call.step("waiting for the tab, which may be asleep or showing a dialog that only the user can answer");
    await tab.wait(tab.attached, call).catch((error) => {
      if (!tab.dialog && !tab.crashed) throw error;
    });
    call.step("waiting for the page");
    return tab;
  }

  async tabOf(window: Window, call: Call): Promise<Tab> {
    const tab = await this.tab(this.targetOf(window.id), call);
    tab.drawing.inFront = window.active === true;
    return tab;
  }

  close(): void {
    this.#connection.close();
  }

  async #frameOf(targetId: string): Promise<Pick<Window, "minimized" | "maximized">> {
    // The tab may have closed since it was listed.
    const frame = await this.session.send("Browser.getWindowForTarget", { targetId }).catch(() => undefined);
    const state = frame?.bounds.windowState;
    return { minimized: state === "minimized", maximized: state === "maximized" };
  }

  async #attach(targetId: string): Promise<Tab> {
    try {
      const { sessionId } = await this.session.send("Target.attachToTarget", { targetId, flatten: true });
      const tab = new Tab(this.#connection, targetId, sessionId);
      tab.attached.catch(() => this.session.post("Target.detachFromTarget", { sessionId }));
      tab.session.on("closed", () => {
        this.#tabs.delete(targetId);
        this.#attached.delete(tab);
      });
      this.#attached.add(tab);
      this.emit("tab", tab);
      return tab;
    } catch (error) {
      this.#tabs.delete(targetId);
      throw error;
    }
  }

  /** For browsers that do not say which tab is in front. A tab that is slow to answer is not the one in use. */
  async #isShowing(targetId: string, call: Call): Promise<boolean> {
    const ask = async (): Promise<boolean> => {
      const { sessionId } = await this.session.send("Target.attachToTarget", { targetId, flatten: true });
      const answer = this.#connection.session(sessionId).send("Runtime.evaluate", { expression: "!document.hidden" });
      try {
        return (await call.within(200, () => answer)).result.value === true;
      } finally {
        this.session.post("Target.detachFromTarget", { sessionId });
      }
    };
    return call.race(ask().catch(() => false));
  }
}
