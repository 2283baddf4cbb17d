/** Follows one input through every document of a tab. */

import { randomBytes } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { hasCode } from "../../../src/protocol/errors.ts";
import type { Call } from "../../call.ts";
import type { Trace } from "../driver.ts";
import type { Measurement } from "../measurements.ts";
import type { Session } from "./cdp.ts";
import { Departures } from "./departures.ts";
import { documentIdOf, type PageDocument } from "./document.ts";
import { PageErrors } from "./errors.ts";
import { isBehindDialog } from "./modal-probe.ts";
import { sameOrigin } from "./origins.ts";
import type { FollowRequest } from "./page/follow.ts";
import type { Report } from "./page/report.ts";
import type { Settled } from "./page/settle.ts";
import { nextRead } from "./read.ts";
import { hasFailed, type RequestHost, Requests } from "./requests.ts";
import { Blocked, type Tab } from "./tab.ts";

/** The page's word that its handler is running and the browser's word of the dialog come by different ways. */
const DIALOG_MS = 150;
/** How long a page that has loaded empty is given to build itself. */
const CONTENT_MS = 2000;
/** Kept back from the call's deadline while a doubtful change is watched. */
const RESERVE_MS = 1000;
/** Of one sort, such as failed requests. */
const MOST_MEASUREMENTS = 12;

export type Following = Omit<FollowRequest, "id" | "lease">;

/** Whether the page has answered the input with this, so that there is no need to wait for a less certain answer. */
function isOutcome(measurement: Measurement): boolean {
  if (measurement.of === "dialog-opened") return measurement.caused;
  if (measurement.of !== "request") return !/^(console-error|untied-change|only-dismissed)$/.test(measurement.of);
  return measurement.purpose === "write" || (measurement.purpose === "read" && hasFailed(measurement));
}

function sortOf(measurement: Measurement): string {
  return measurement.of === "request" ? `${measurement.purpose} ${hasFailed(measurement)}` : measurement.of;
}

type SettledIn = Settled & { document: PageDocument };

export class TabTrace implements Trace {
  readonly departures: Departures;
  /** The input was stopped on its way to the wrong element. */
  astray = false;
  /** The latest dialog asked whether to leave the page. */
  askedToLeave = false;
  /** The address that the tab is being sent to. */
  destination: string | undefined;
  readonly #id = randomBytes(8).toString("hex");
  readonly #tab: Tab;
  readonly #target: string | undefined;
  readonly #requests: Requests;
  readonly #errors: PageErrors;
  /** Work that completes a measurement, such as fetching a body or a source map. */
  readonly #completing = new Set<Promise<unknown>>();
  /** The ids of the documents in which nothing but a menu has closed. */
  readonly #dismissed = new Set<string>();
  readonly #running = new Set<PageDocument>();
  readonly #stops: (() => void)[] = [];
  #measurements: Measurement[] = [];
  #settled: SettledIn[] = [];
  #documents: PageDocument[] = [];
  #url = "";
  #loaderId = "";
  #mustReach = false;
  #probed = false;
  #changed = (): void => {};

  constructor(tab: Tab, target?: string) {
    this.#target = target;
    this.#tab = tab;
    const host: RequestHost = {
      isCaused: (session) => [...this.#running].some((document) => document.session === session && !document.gone),
      add: (measurement, always) => (always ? void this.#measurements.push(measurement) : this.add(measurement)),
      changed: () => this.#changed(),
      wait: (work) => void this.#completing.add(work.catch(() => {})),
      tell: async (page, word) =>
        this.#mayTell(page)
          ? { detail: word(await tab.log.hider(tab.session)) }
          : { detail: undefined, inOtherSite: true },
    };
    this.#requests = new Requests(host);
    this.#errors = new PageErrors(tab, host);
    this.departures = new Departures(tab, host, () => this.#url);
  }

  /** Listens to the browser alone, for an input that goes to no document. */
  listen(url: string): void {
    const tab = this.#tab;
    this.#url = url;
    this.#loaderId = tab.log.loaded.loaderId;
    const listen = (session: Session): void => {
      this.#stops.push(...this.#requests.listen(session, () => url), ...this.departures.listen(session));
    };
    const hear = (report: Report, from: PageDocument): void => this.#hear(report, from);
    const changed = (): void => this.#changed();
    tab.sessions.forEach(listen);
    tab.on("session", listen).on("report", hear).on("change", changed);
    const answered = tab.session.on("Page.javascriptDialogClosed", ({ result }) => {
      if (this.askedToLeave && !result) this.departures.stay();
    });
    const asked = tab.session.on("Page.javascriptDialogOpening", ({ type }) => {
      this.askedToLeave = type === "beforeunload";
    });
    this.#stops.push(asked, answered, this.#errors.listen(), ...this.departures.listenToBrowser());
    this.#stops.push(tab.drawing.keep(), () => tab.off("session", listen).off("report", hear).off("change", changed));
  }

  async start(target: PageDocument, following: Following, call: Call): Promise<void> {
    const tab = this.#tab;
    this.listen(target.url);
    this.#running.clear();
    this.#mustReach = following.events.length > 0 && !following.scrolls;
    this.#documents = [...new Set([target, ...(tab.lastRead?.documents ?? [])])].filter(({ gone }) => !gone);
    const started = this.#documents.map((document) => {
      const context = tab.pageContext(document);
      if (context) document.hook(context);
      const others = { events: following.target ? [] : following.events, scrolls: following.scrolls };
      const asked = document.ask("follow", {
        ...(document === target ? following : others),
        id: this.#id,
        lease: call.remaining(),
      });
      return document === target ? asked : asked.catch(() => {});
    });
    await tab.wait(Promise.all(started), call);
  }

  /** Takes up a trace that a dialog interrupted, for what the handler does with the answer. */
  resume(call: Call): void {
    this.#measurements = [];
    for (const document of this.#documents) document.tell("resume", call.remaining());
  }

  add(measurement: Measurement): void {
    const alike = this.#measurements.filter((other) => sortOf(other) === sortOf(measurement));
    const known = alike.some((other) => isDeepStrictEqual(other, measurement));
    if (!known && alike.length < MOST_MEASUREMENTS) this.#measurements.push(measurement);
  }

  async idle(patience: number, call: Call): Promise<string[]> {
    const deadline = performance.now() + patience;
    try {
      // The page is told of the answers that it cannot see for itself, also of one that came while it was settling.
      const { answers } = this.#requests;
      let told: number;
      do {
        told = answers.length;
        await this.#settle(deadline, call);
      } while ((await this.#waitForBrowser(deadline, call)) || answers.length > told);
      if (this.departures.retrying && patience > 0)
        await this.#until(() => !this.departures.retrying, performance.now() + call.remaining() - RESERVE_MS, call);
      if (this.departures.arrived === "document") await this.#awaitContent(deadline, call);
      else if (patience > 0 && this.#requests.running.length > 0) await this.#lookForLogin(call);
      await this.#complete(call);
      if (!this.#settled.some(({ certain }) => certain) && !this.#hasOutcome()) await this.#infer(patience, call);
      await this.#complete(call);
    } catch (error) {
      if (!(error instanceof Blocked)) throw error;
      await call.sleep(DIALOG_MS / 4);
      await this.#until(() => this.#running.size > 0, performance.now() + DIALOG_MS, call);
      return [];
    }
    const running = [
      ...this.#requests.running,
      ...this.departures.running,
      ...this.#settled.flatMap((each) => each.running),
    ];
    return [...new Set(running)];
  }

  async explain(keys: string[], call: Call): Promise<Set<string>> {
    const { dialog } = this.#tab;
    if (dialog) return new Set(this.#causedDialog() ? keys.filter((key) => documentIdOf(key) === dialog.key) : []);
    const { arrived } = this.departures;
    if (arrived === "document") return new Set(keys);
    const ahead = this.#tab.lastRead?.explained;
    await this.#complete(call);
    if (ahead && !arrived) return this.#beyondDismissal(ahead);
    const changed = new Set(keys.map(documentIdOf));
    const explained = this.#documents
      .filter(({ id }) => changed.has(id))
      .map((document) => document.ask("explain", arrived !== undefined).catch(() => []));
    const explainedKeys = (await this.#tab.wait(Promise.all(explained), call)).flat();
    await this.#complete(call);
    return this.#beyondDismissal(explainedKeys);
  }

  measurements(): Measurement[] {
    const { dialog, session } = this.#tab;
    const all = this.#measured();
    if (this.#dismissed.size > 0 && !this.#hasOutcome()) all.push({ of: "only-dismissed" });
    if (dialog?.type === "beforeunload" && this.departures.steering)
      all.push({ of: "asks-to-leave", detail: dialog.url });
    else if (dialog) all.push({ of: "dialog-opened", type: dialog.type, caused: this.#causedDialog() });
    if (this.#mustReach && !this.astray && !dialog && !session.closed) all.push({ of: "input-not-seen" });
    return all;
  }

  /** Does not wait for the page, which may be busy: it carries this out before anything that is asked of it later. */
  stop(): void {
    for (const stop of this.#stops.splice(0)) stop();
    for (const document of this.#documents) document.tell("unfollow", this.#id);
  }

  /** Waits for the details of what has been measured, also of what comes in meanwhile. */
  async #complete(call: Call): Promise<void> {
    for (const work of this.#completing) {
      await call.race(work);
      this.#completing.delete(work);
    }
  }

  #measured(): Measurement[] {
    const { arrived, measurements } = this.departures;
    const { unansweredWrites } = this.#requests;
    // A form that has gone out was not held back, whatever the page has marked in it.
    const wentOut =
      arrived !== undefined ||
      unansweredWrites.length > 0 ||
      this.#measurements.some((each) => each.of === "request" && each.purpose === "write");
    const all = [
      ...this.#measurements,
      ...this.#settled.flatMap((each) => each.measurements).filter(({ of }) => !(wentOut && of === "form-invalid")),
      ...measurements,
      // A request is never answered once its page has gone.
      ...(arrived === "document" ? [] : unansweredWrites),
    ];
    return this.#dismissed.size > 0 ? all.filter(({ of }) => of !== "element-restyled") : all;
  }

  #hasOutcome(): boolean {
    return this.#measured().some(isOutcome);
  }

  #beyondDismissal(keys: string[]): Set<string> {
    return new Set(this.#hasOutcome() ? keys : keys.filter((key) => !this.#dismissed.has(documentIdOf(key))));
  }

  /** Has each document where the cause was lost decide about what changed there. */
  async #infer(patience: number, call: Call): Promise<void> {
    const time = patience > 0 ? call.remaining() - RESERVE_MS : 0;
    const doubtful = this.#settled.filter((each) => each.doubtful);
    const decide = async ({ document }: SettledIn): Promise<void> => {
      for (const untied of await document.ask("infer", time).catch(() => []))
        this.add(this.#censored(untied, document));
    };
    await this.#tab.wait(Promise.all(doubtful.map(decide)), call);
  }

  /** The browser holds a request back while it asks for a login, and tells of that by no event. */
  async #lookForLogin(call: Call): Promise<void> {
    const [document] = this.#documents;
    const isKnown = this.#measurements.some(({ of }) => of === "browser-asks");
    if (!document || isKnown || this.#probed || call.remaining() < RESERVE_MS) return;
    this.#probed = true;
    const probe = isBehindDialog(this.#tab.session, document);
    if (await this.#tab.wait(probe, call)) this.add({ of: "browser-asks", about: "login", holdsRequest: true });
  }

  #causedDialog(): boolean {
    return this.#running.size > 0 || this.#tab.dialog?.type === "beforeunload";
  }

  #hear(report: Report, from: PageDocument): void {
    if (report.running === true) this.#running.add(from);
    if (report.running === false) this.#running.delete(from);
    if (report.reached) this.#mustReach = false;
    if (report.requests) this.#requests.next = report.requests;
    if (report.threw !== undefined) this.#errors.threw(report.threw, from.url);
    if (report.mayThrow) this.#errors.handed.add(report.mayThrow);
    if (report.submits) this.departures.submits = true;
    if (report.dismissed) this.#dismissed.add(from.id);
    if (report.astray) this.astray = true;
    if (report.link) this.departures.link = report.link;
    if (report.traverses) this.departures.steering = true;
    if (report.traverses || report.leaves) this.departures.expect();
    if (report.measurement) this.add(this.#censored(report.measurement, from));
    this.#changed();
  }

  /** Only a target shows that the gate has admitted a frame. Keys without one may go to any frame that has the focus. */
  #mayTell(page: string): boolean {
    return sameOrigin(page, this.#target ? this.#url : (this.#tab.lastRead?.root.url ?? ""));
  }

  #censored(measurement: Measurement, from: PageDocument): Measurement {
    return this.#mayTell(from.url) ? measurement : { ...measurement, detail: undefined, inOtherSite: true };
  }

  async #settle(deadline: number, call: Call): Promise<void> {
    const patience = Math.max(0, deadline - performance.now());
    const settle = async (document: PageDocument): Promise<SettledIn[]> => {
      const answers = document === this.#documents[0] ? this.#requests.answers : [];
      const next = this.#documents.length === 1 && !document.owner ? nextRead(this.#target) : undefined;
      const settled = await document.ask("settle", patience, answers, next).catch(() => undefined);
      document.ahead = next && settled?.ahead && { ...settled.ahead, request: next, at: performance.now() };
      return settled
        ? [
            {
              ...settled,
              document,
              measurements: settled.measurements.map((measurement) => this.#censored(measurement, document)),
            },
          ]
        : [];
    };
    const [target, ...others] = this.#documents;
    // The other documents are asked afterwards, so that what the first one told them has arrived.
    const all = async (): Promise<SettledIn[]> => [
      ...(target ? await settle(target) : []),
      ...(await Promise.all(others.map(settle))).flat(),
    ];
    try {
      this.#settled = await call.within(Math.min(patience + 500, call.remaining() - 50), (child) =>
        this.#tab.wait(all(), child),
      );
    } catch (error) {
      if (!hasCode(error, "timeout") || call.signal.aborted) throw error;
      const silent = {
        running: ["the page, which is not answering"],
        measurements: [],
        certain: false,
        doubtful: false,
      };
      this.#settled = target ? [{ ...silent, document: target }] : [];
    }
  }

  async #awaitContent(deadline: number, call: Call): Promise<void> {
    const tab = this.#tab;
    const patience = Math.max(0, Math.min(CONTENT_MS, deadline - performance.now()));
    // A page that hangs or goes on to another is the next read's concern.
    const shown = tab
      .document()
      .then((document) => document.ask("awaitContent", patience))
      .catch(() => undefined);
    const timeUp = delay(patience + DIALOG_MS, undefined, { ref: false });
    const shows = await tab.wait(Promise.race([shown, timeUp]), call).catch((error) => {
      if (!tab.crashed) throw error;
    });
    if (!tab.crashed) for (const question of await tab.wait(tab.loadQuestions.take(), call)) this.add(question);
    // What another site's page says is for the gate to admit, which it has done only for an address that was asked for.
    const { url: page, loaderId } = tab.log.loaded;
    if (loaderId === this.#loaderId || !sameOrigin(page, this.destination ?? this.#url)) return;
    const errors = this.#errors.sinceLoad(page, shows === false).catch(() => []);
    for (const error of await call.race(errors)) this.add(error);
  }

  /** Resolves to true if it waited for something, after which the page may have more to do. */
  async #waitForBrowser(deadline: number, call: Call): Promise<boolean> {
    const tab = this.#tab;
    const busyUntil = (): number =>
      Math.min(deadline, this.#requests.running.length > 0 ? deadline : this.departures.busyUntil);
    let waited = false;
    while (!tab.session.closed && busyUntil() > performance.now()) {
      const until = busyUntil();
      await tab.wait(
        this.#until(() => busyUntil() !== until || !!tab.session.closed, until, call),
        call,
      );
      waited = true;
    }
    return waited && performance.now() < deadline;
  }

  async #until(holds: () => boolean, deadline: number, call: Call): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    const done = new Promise<void>((resolve) => {
      timer = setTimeout(resolve, deadline - performance.now());
      this.#changed = (): void => void (holds() && resolve());
      this.#changed();
    });
    await call.race(done).finally(() => clearTimeout(timer));
  }
}
