/** The ways in which an input leads out of its document: navigation, a new tab, a download, a file panel. */
import type { Measurement } from "../measurements.ts";
import { isTab, tabId } from "./browser.ts";
import type { Session } from "./cdp.ts";
import { Downloads } from "./downloads.ts";
import { tellable } from "./origins.ts";
import type { RequestHost } from "./requests.ts";
import type { Tab } from "./tab.ts";

/** How long the browser may take to act on a link, a popup or a download that the page has asked for. */
const TAKE_UP_MS = 2000;
/** How long images and the like are waited for once the new document is there. */
const LOAD_MS = 1000;

/** How the loading of a page ends while the browser shows its dialog for a user name and a password. */
export const WANTS_LOGIN = "net::ERR_INVALID_AUTH_CREDENTIALS";

interface Navigation {
  committed: boolean;
  /** When to stop waiting for the rest of the page. */
  until?: number;
  status?: number;
}

export class Departures {
  /** The input pressed a link to this address. */
  link: string | undefined;
  /** Any navigation of the tab that starts now is the input's. */
  steering = false;
  /** The input has led to another document, or to another address in this one. What has come since is its doing. */
  arrived: "document" | "address" | undefined;
  /** The file panel is answered as part of the input, so it is no outcome of its own. */
  answersChooser = false;
  /** The input has submitted a form. */
  submits = false;
  readonly #downloads = new Downloads();
  #expectedUntil = 0;
  #happened = false;
  readonly #navigations = new Map<string, Navigation>();
  readonly #begun = new Set<string>();
  readonly #tab: Tab;
  readonly #host: RequestHost;
  readonly #from: () => string;

  constructor(tab: Tab, host: RequestHost, from: () => string) {
    this.#tab = tab;
    this.#host = host;
    this.#from = from;
  }

  /** The page has asked the browser for something that has yet to show. */
  expect(): void {
    this.#expectedUntil ||= performance.now() + TAKE_UP_MS;
  }

  /** Until when there is something to wait for. */
  get busyUntil(): number {
    if (this.#downloads.running) return Number.POSITIVE_INFINITY;
    const loading = [...this.#navigations.values()].map(({ until }) => until ?? Number.POSITIVE_INFINITY);
    return Math.max(this.#happened ? 0 : this.#expectedUntil, ...loading);
  }

  /** A download has broken off, and the browser has yet to get it or give up. */
  get retrying(): boolean {
    return this.#downloads.retrying;
  }

  get running(): string[] {
    return [...this.#navigations.values()].some(({ until }) => until === undefined)
      ? ["a page that is still loading"]
      : [];
  }

  /** Those that may still change. The others have been given to the host. */
  get measurements(): Measurement[] {
    return this.#downloads.measurements;
  }

  /** The user has chosen to stay on the page. */
  stay(): void {
    this.#happened = true;
    this.#navigations.clear();
  }

  listenToBrowser(): (() => void)[] {
    const { browser, targetId: own } = this.#tab;
    const opened = new Set<string>();
    const expected = (): boolean => Boolean(this.#expectedUntil || this.link);
    const claims = (frameId: string): boolean => {
      const here = [
        own,
        ...opened,
        ...this.#begun,
        ...(this.#tab.lastRead?.documents.map((each) => each.frameId) ?? []),
      ];
      if (!expected() || !here.includes(frameId)) return false;
      this.#navigations.delete(frameId);
      this.#happened = true;
      return true;
    };
    return [
      browser.on("Target.targetCreated", ({ targetInfo }) => {
        const { openerId, targetId } = targetInfo;
        if (!isTab(targetInfo) || !expected() || (openerId && openerId !== own)) return;
        opened.add(targetId);
        this.#note({ of: "tab-opened", id: tabId(targetId) });
      }),
      ...this.#downloads.listen(browser, claims, () => this.#host.changed()),
    ];
  }

  listen(session: Session): (() => void)[] {
    const navigations = this.#navigations;
    const finish = (frameId: string): void => {
      if (navigations.delete(frameId)) this.#host.changed();
    };
    return [
      session.on("Page.frameRequestedNavigation", ({ frameId, reason, disposition, url }) => {
        if (
          !this.#host.isCaused(session) &&
          url !== this.link &&
          !(this.submits && reason.startsWith("formSubmission"))
        )
          return;
        this.expect();
        if (disposition === "currentTab" && /^(https?|file|blob|about):/.test(url)) this.#begin(frameId);
      }),
      session.on("Page.frameStartedNavigating", ({ frameId, url }) => {
        const redirected = navigations.has(frameId);
        if (redirected || url === this.link || (this.steering && frameId === this.#tab.targetId)) this.#begin(frameId);
      }),
      session.on("Network.responseReceived", ({ frameId = "", type, response }) => {
        const navigation = navigations.get(frameId);
        if (navigation && type === "Document") navigation.status = response.status;
      }),
      session.on("Network.loadingFailed", ({ type, errorText }) => {
        if (type === "Document" && errorText === WANTS_LOGIN && this.#begun.size > 0)
          this.#host.add({ of: "browser-asks", about: "login" });
      }),
      // A frame that goes to another site gets a new session, which hears nothing of what came before it.
      session.on("Target.attachedToTarget", ({ targetInfo: { targetId } }) => {
        if (!this.#begun.has(targetId) || this.#endsUnseen(targetId)) return;
        navigations.set(targetId, { committed: true, until: performance.now() + LOAD_MS });
        this.arrived = "document";
        this.#note({ of: "frame-left-site" });
      }),
      session.on("Page.frameNavigated", ({ frame, type }) => {
        if (this.#begun.has(frame.id) && !navigations.has(frame.id)) this.#begin(frame.id);
        const navigation = navigations.get(frame.id);
        if (!navigation || this.#endsUnseen(frame.id)) return;
        navigation.committed = true;
        this.arrived = "document";
        this.#arrived(
          frame.unreachableUrl ?? frame.url + (frame.urlFragment ?? ""),
          navigation.status,
          !!frame.unreachableUrl,
        );
        if (type === "BackForwardCacheRestore") finish(frame.id);
      }),
      session.on("Page.navigatedWithinDocument", ({ frameId, url }) => {
        const caused = navigations.has(frameId) || this.steering || url === this.link || this.#host.isCaused(session);
        if (!caused) return;
        this.#happened = true;
        if (!navigations.get(frameId)?.committed) finish(frameId);
        // A link to "#" is how a page makes a link that leads nowhere.
        const bare = (address: string): string => address.replace(/#!?$/, "");
        if (bare(url) !== bare(this.#from()) && !/#!?$/.test(url)) this.#arrived(url);
      }),
      session.on("Page.domContentEventFired", () => {
        const navigation = navigations.get(this.#tab.targetId);
        if (navigation?.committed && session === this.#tab.session) navigation.until = performance.now() + LOAD_MS;
        this.#host.changed();
      }),
      session.on("Page.frameStoppedLoading", ({ frameId }) => finish(frameId)),
      session.on("Page.frameDetached", ({ frameId, reason }) => reason === "remove" && finish(frameId)),
      session.on("Page.windowOpen", () => (this.#host.isCaused(session) || this.link) && this.expect()),
      session.on("Page.fileChooserOpened", () => {
        if (!this.answersChooser) this.#note({ of: "file-requested" });
      }),
    ];
  }

  /** Trackers report every click through a hidden frame. Only the tab and the frames that were read lead anywhere. */
  #endsUnseen(frameId: string): boolean {
    const { targetId, lastRead } = this.#tab;
    if (frameId === targetId || lastRead?.documents.some((document) => document.frameId === frameId)) return false;
    this.#navigations.delete(frameId);
    this.#happened = true;
    this.#host.changed();
    return true;
  }

  #begin(frameId: string): void {
    this.#begun.add(frameId);
    this.#navigations.set(frameId, { committed: false });
  }

  #arrived(url: string, status = 200, unreachable = false): void {
    this.arrived ??= "address";
    this.#note({ of: "navigation", status, unreachable, detail: tellable(url, this.#from()) });
  }

  #note(measurement: Measurement): void {
    this.#happened = true;
    this.#host.add(measurement);
    this.#host.changed();
  }
}
