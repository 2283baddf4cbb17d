/** One attached tab: its sessions, its documents and the dialog that may be holding it still. */
import { EventEmitter } from "node:events";
import type { Protocol } from "devtools-protocol";
import { Problem } from "../../../src/protocol/errors.ts";
import type { UiNode } from "../../../src/protocol/node.ts";
import type { Call } from "../../call.ts";
import type { Connection, Session } from "./cdp.ts";
import { documentIdOf, PageDocument, RUN, staleProblem } from "./document.ts";
import { reportDownloads } from "./downloads.ts";
import { Drawing } from "./drawing.ts";
import { LoadQuestions } from "./load-questions.ts";
import { NetworkLog } from "./log/network.ts";
import { PageLog } from "./log/page-log.ts";
import { BINDING, type Report } from "./page/report.ts";
import { showPrintPreview } from "./printing.ts";

/** Worlds of one name are shared, and a helper of another home would replace this one's script there. */
const WORLD = `deskhand-${RUN}`;
/** Ending focus emulation blurs the page, which closes its menus. So it outlasts an agent's pause for thought. */
const AWAKE_MS = 120_000;

/** How often a wait looks for a print preview that may be holding the page. */
const STALLED_MS = 500;

type Context = Protocol.Runtime.ExecutionContextDescription;

export interface Dialog extends Pick<Protocol.Page.JavascriptDialogOpeningEvent, "message" | "url"> {
  type: Protocol.Page.DialogType | "print";
  /** Closes one that is the browser's own. */
  dismiss?(): Promise<unknown>;
  key: string;
  /** What has been typed into a prompt. */
  answer: string;
}

interface TabEvents {
  session: [Session];
  report: [Report, PageDocument];
  /** A dialog opened or closed, or a document came or went. */
  change: [];
  read: [];
}

/** Thrown in place of waiting for a page that cannot answer. */
export class Blocked extends Problem {
  constructor() {
    super("covered", "a JavaScript dialog is holding the page still", { next: 'Click "OK" or "Cancel" first.' });
  }
}

let dialogs = 0;

export class Tab extends EventEmitter<TabEvents> {
  readonly targetId: string;
  readonly session: Session;
  readonly browser: Session;
  readonly attached: Promise<unknown>;
  readonly drawing: Drawing;
  readonly loadQuestions: LoadQuestions;
  readonly log = new PageLog();
  /** Since when its requests are heard, by `Date.now()`. */
  recordingSince: number = Number.POSITIVE_INFINITY;
  dialog: Dialog | undefined;
  crashed = false;
  watchers = 0;
  /** The latest read, and the documents that it went through. */
  lastRead: { root: UiNode; documents: PageDocument[]; explained?: string[] } | undefined;
  readonly #connection: Connection;
  /** By the id of the frame at their root. */
  readonly #sessions = new Map<string, Session>();
  readonly #contexts = new Map<Session, Map<number, Context>>();
  readonly #documents = new Set<PageDocument>();
  #sleep: NodeJS.Timeout | undefined;

  constructor(connection: Connection, targetId: string, sessionId: string) {
    super();
    this.setMaxListeners(0);
    this.#connection = connection;
    this.targetId = targetId;
    this.browser = connection.root;
    this.session = connection.session(sessionId);
    this.drawing = new Drawing(this.session);
    this.loadQuestions = new LoadQuestions(this.session);
    this.session.on("Page.javascriptDialogOpening", (event) =>
      this.showDialog({ ...event, key: `dialog${++dialogs}`, answer: event.defaultPrompt ?? "" }),
    );
    this.session.on("Page.javascriptDialogClosed", () => this.showDialog(undefined));
    for (const event of ["Inspector.targetCrashed", "Inspector.targetReloadedAfterCrash"] as const) {
      this.session.on(event, () => {
        this.crashed = event === "Inspector.targetCrashed";
        if (this.crashed) for (const document of this.#documents) document.end();
        this.emit("change");
      });
    }
    this.session.on("Page.frameNavigated", ({ frame }) => frame.parentId || this.log.reset(frame));
    this.session.post("Inspector.enable");
    this.session.on("closed", () => clearTimeout(this.#sleep));
    this.attached = Promise.all([this.#adopt(targetId, this.session), reportDownloads(this.browser)]);
  }

  showDialog(dialog: Dialog | undefined): void {
    this.dialog = dialog;
    this.emit("change");
  }

  /** What shows behind a dialog: the latest read, unless its page has been left since. */
  get stillShown(): UiNode | undefined {
    const root = this.lastRead?.root;
    return root && this.findDocument(root.key) && root;
  }

  get sessions(): Session[] {
    return [...this.#sessions.values()];
  }

  /** Waits for something that the page must answer, unless a dialog or a crash keeps it from answering. */
  async wait<T>(work: Promise<T>, call: Call): Promise<T> {
    let check = (): void => {};
    const blocked = new Promise<never>((_, reject) => {
      check = (): void => {
        if (this.dialog) reject(new Blocked());
        else if (this.crashed)
          reject(new Problem("unavailable", "the tab has crashed", { next: "Open an address in it, or close it." }));
      };
    });
    this.on("change", check);
    check();
    // If the tab or the browser goes meanwhile, the wait itself says so.
    const stalled = setInterval(() => showPrintPreview(this, this.#connection).catch(() => {}), STALLED_MS);
    try {
      return await call.race(Promise.race([blocked, work]));
    } finally {
      clearInterval(stalled);
      this.off("change", check);
    }
  }

  /** The document that a frame shows now. By default the tab's own. */
  async document(frameId: string = this.targetId, parent: Session = this.session): Promise<PageDocument> {
    const session = this.#sessions.get(frameId) ?? parent;
    const current = (): PageDocument | undefined =>
      [...this.#documents].find((known) => known.frameId === frameId && known.session === session && !known.gone);
    const known = current();
    if (known) return known;
    const { executionContextId } = await session.send("Page.createIsolatedWorld", { frameId, worldName: WORLD });
    const context = this.#contexts.get(session)?.get(executionContextId);
    if (!context) throw staleProblem();
    const document = current() ?? new PageDocument(session, frameId, context);
    this.#documents.add(document);
    return document;
  }

  async documentIn(parent: PageDocument, frameKey: string): Promise<PageDocument> {
    const enter = async (fresh: boolean): Promise<PageDocument> => {
      const frameId = await parent.frameIdOf(frameKey, fresh);
      if (!frameId) throw staleProblem();
      return this.document(frameId, parent.session);
    };
    // A frame element that is moved in its document gets a new frame.
    const document = await enter(false).catch(() => enter(true));
    document.owner = { document: parent, key: frameKey };
    return document;
  }

  findDocument(key: string): PageDocument | undefined {
    const id = documentIdOf(key);
    return [...this.#documents].find((document) => document.id === id && !document.gone);
  }

  documentOf(key: string): PageDocument {
    const document = this.findDocument(key);
    if (!document) throw staleProblem();
    return document;
  }

  /** The page's own world in a document's frame. */
  pageContext({ session, frameId }: PageDocument): string | undefined {
    const contexts = [...(this.#contexts.get(session)?.values() ?? [])];
    return contexts.findLast(({ auxData }) => auxData?.isDefault && auxData.frameId === frameId)?.uniqueId;
  }

  /** Has the tab report its requests, for its log and for traces. */
  record(): void {
    if (Number.isFinite(this.recordingSince)) return;
    this.recordingSince = Date.now();
    this.sessions.forEach(NetworkLog.enable);
  }

  /** Leaves the tab as it was before anyone worked in it. */
  release(): void {
    this.#rest();
    this.recordingSince = Number.POSITIVE_INFINITY;
    this.log.network.reset("");
    for (const session of this.sessions) session.post("Network.disable");
  }

  /** Lets the tab run at full speed and take input even in the background. */
  async wake(): Promise<void> {
    const asleep = this.#sleep === undefined;
    clearTimeout(this.#sleep);
    this.#sleep = setTimeout(() => this.#rest(), AWAKE_MS).unref();
    if (!asleep) return;
    this.loadQuestions.watch();
    for (const session of this.sessions) this.#rouse(session);
    await this.session.send("Emulation.setFocusEmulationEnabled", { enabled: true });
  }

  #rest(): void {
    if (this.#sleep === undefined) return;
    clearTimeout(this.#sleep);
    this.#sleep = undefined;
    this.loadQuestions.unwatch();
    for (const session of this.sessions) session.post("Emulation.setFocusEmulationEnabled", { enabled: false });
  }

  #rouse(session: Session): void {
    if (session !== this.session) session.post("Emulation.setFocusEmulationEnabled", { enabled: true });
  }

  #adopt(frameId: string, session: Session): Promise<unknown> {
    const contexts = new Map<number, Context>();
    this.#sessions.set(frameId, session);
    this.#contexts.set(session, contexts);
    const forget = (id?: number): void => {
      if (id === undefined) contexts.clear();
      else contexts.delete(id);
      for (const document of this.#documents) {
        if (document.session !== session || contexts.has(document.context.id)) continue;
        document.end();
        this.#documents.delete(document);
      }
      this.emit("change");
    };
    session.on("Runtime.executionContextCreated", ({ context }) => contexts.set(context.id, context));
    session.on("Runtime.executionContextDestroyed", ({ executionContextId }) => forget(executionContextId));
    session.on("Runtime.executionContextsCleared", () => forget());
    session.on("Page.domContentEventFired", () => this.emit("change"));
    session.on("closed", () => {
      forget();
      this.#contexts.delete(session);
      if (this.#sessions.get(frameId) === session) this.#sessions.delete(frameId);
    });
    session.on("Runtime.bindingCalled", ({ name, payload, executionContextId }) => {
      const from = [...this.#documents].find(
        (known) => known.session === session && known.context.id === executionContextId,
      );
      if (name === BINDING && from) this.emit("report", JSON.parse(payload) as Report, from);
    });
    session.on("Target.attachedToTarget", ({ sessionId, targetInfo }) => {
      // A frame may go as soon as it has come.
      this.#adopt(targetInfo.targetId, this.#connection.session(sessionId)).catch(() => {});
    });
    this.log.listen(session, frameId);
    this.emit("session", session);
    if (Number.isFinite(this.recordingSince)) NetworkLog.enable(session);
    if (this.#sleep) this.#rouse(session);
    const filter = [{ type: "iframe" }];
    return Promise.all([
      session.send("Page.enable", { enableFileChooserOpenedEvent: true }),
      session.send("Runtime.enable"),
      session.send("Runtime.addBinding", { name: BINDING, executionContextName: WORLD }),
      session.send("Target.setAutoAttach", { autoAttach: true, flatten: true, waitForDebuggerOnStart: false, filter }),
      session.send("Runtime.runIfWaitingForDebugger"),
    ]);
  }
}
