/** One document in one frame, reached through the script that runs in its isolated world. */
import { randomBytes } from "node:crypto";
import type { Protocol } from "devtools-protocol";
import { Problem } from "../../../src/protocol/errors.ts";
import { quote } from "../../../src/protocol/text.ts";
import type { ReadRequest } from "../driver.ts";
import type { Session } from "./cdp.ts";
import hooksSource from "./page/hooks.page.ts?source";
import type { Ahead, PageApi } from "./page/main.page.ts";
import mainSource from "./page/main.page.ts?source";

type Answer<M extends keyof PageApi> = Awaited<ReturnType<PageApi[M]>>;
type NodeDescription = { backendNodeId: number; mode?: string; shadowRoot?: { value?: NodeDescription } | null };

const GONE = /context|navigated|closed/i;
/** Keys must differ from those of every other document, also of one read before the helper restarted. */
export const RUN = randomBytes(3).toString("hex");
let documents = 0;
// A renderer keeps what it has compiled by its text, so these are the same for every document.
const LOAD_MAIN = `(id) => { ${mainSource}; (globalThis.deskhand = exported.api).identify(id) }`;
const LOAD_HOOKS = `(handshake) => { ${hooksSource}; exported.install(handshake) }`;

export function staleProblem(): Problem {
  return new Problem("stale", "the element is no longer on the page", { next: "Take a new snapshot." });
}

export function documentIdOf(key: string): string {
  return key.slice(0, key.indexOf("."));
}

function problemFrom({ exception, text }: Protocol.Runtime.ExceptionDetails): Problem {
  const [message = text] = exception?.description?.split("\n") ?? [];
  if (message.startsWith("NotFoundError")) return staleProblem();
  if (message.includes("could test a password")) {
    return new Problem("bad-arguments", "a selector may not test values while the page holds a password", {
      next: "Select by another attribute, or give the element's name.",
    });
  }
  if (/not a valid selector/.test(message)) {
    return new Problem("bad-arguments", "the CSS selector is not valid", { next: "Write it as for querySelectorAll." });
  }
  return new Problem("internal", `reading the page failed with ${quote(exception?.description ?? text, 400)}`);
}

export class PageDocument {
  readonly id = `w${RUN}${++documents}`;
  readonly session: Session;
  readonly frameId: string;
  readonly context: Protocol.Runtime.ExecutionContextDescription;
  /** The frame element that shows this document, once a read has come through it. */
  owner: { document: PageDocument; key: string } | undefined;
  /** What the document last said that it shows. */
  url = "";
  /** The keys of the closed selects in its latest read. Their lists are the browser's own, where no click reaches. */
  selects: string[] = [];
  /** A read that was made before it was asked for. */
  ahead: (Ahead & { request: ReadRequest; at: number; taken?: boolean }) | undefined;
  gone = false;
  #hooked = false;
  readonly #frameIds = new Map<string, string | undefined>();
  readonly #waiting = new Set<(reason: Problem) => void>();

  constructor(session: Session, frameId: string, context: Protocol.Runtime.ExecutionContextDescription) {
    this.session = session;
    this.frameId = frameId;
    this.context = context;
    this.#load(LOAD_MAIN, this.id, context.uniqueId);
  }

  async ask<M extends keyof PageApi>(method: M, ...args: Parameters<PageApi[M]>): Promise<Answer<M>> {
    return (await this.#invoke(method, args, { returnByValue: true, awaitPromise: true })).value;
  }

  /** For clean-up, which has nothing left to do in a document that has gone. */
  tell<M extends keyof PageApi>(method: M, ...args: Parameters<PageApi[M]>): void {
    this.ask(method, ...args).catch(() => {});
  }

  /** Lends `use` the protocol's handle on an element. */
  async withElement<T>(key: string, use: (objectId: string) => Promise<T>): Promise<T> {
    const { objectId = "" } = await this.#invoke("element", [key], {});
    try {
      return await use(objectId);
    } finally {
      this.session.post("Runtime.releaseObject", { objectId });
    }
  }

  /** The protocol's descriptions of the elements of a list. */
  async describeAll(method: "takeUnasked" | "takeSuspects"): Promise<NodeDescription[]> {
    const objectGroup = "deskhand-list";
    const additionalParameters = { maxNodeDepth: 0, includeShadowTree: "all" };
    const serializationOptions = { serialization: "deep" as const, maxDepth: 2, additionalParameters };
    const { deepSerializedValue } = await this.#invoke(method, [], { serializationOptions, objectGroup });
    this.session.post("Runtime.releaseObjectGroup", { objectGroup });
    return (deepSerializedValue?.value ?? []).map(({ value }: { value: NodeDescription }) => value);
  }

  /** The frame that a frame element shows. */
  async frameIdOf(key: string, fresh = false): Promise<string | undefined> {
    if (fresh || !this.#frameIds.has(key)) {
      const { node } = await this.withElement(key, (objectId) => this.session.send("DOM.describeNode", { objectId }));
      this.#frameIds.set(key, node.frameId);
    }
    return this.#frameIds.get(key);
  }

  /** Hands the document those closed shadow roots that it cannot see for itself. Says whether there were any. */
  async openClosedRoots(): Promise<boolean> {
    const objectGroup = "deskhand-roots";
    const roots = (await this.describeAll("takeSuspects")).flatMap((host) => host.shadowRoot?.value ?? []);
    const closed = roots.filter(({ mode }) => mode === "closed");
    await Promise.all(
      closed.map(async ({ backendNodeId }) => {
        const executionContextId = this.context.id;
        const { object } = await this.session.send("DOM.resolveNode", {
          backendNodeId,
          executionContextId,
          objectGroup,
        });
        const functionDeclaration = "function () { deskhand.adoptClosedRoot(this) }";
        await this.session.send("Runtime.callFunctionOn", { objectId: object.objectId, functionDeclaration });
      }),
    );
    this.session.post("Runtime.releaseObjectGroup", { objectGroup });
    return closed.length > 0;
  }

  /** Loads the wrappers into the page's own world, where they lie unseen and unused until an action starts them. */
  hook(pageContext: string): void {
    if (this.#hooked) return;
    this.#hooked = true;
    const handshake = randomBytes(8).toString("hex");
    this.tell("expectHooks", handshake);
    this.#load(LOAD_HOOKS, handshake, pageContext);
  }

  /** A page that is kept for going back never answers, so whoever waits is told here. */
  end(): void {
    this.gone = true;
    for (const reject of this.#waiting) reject(staleProblem());
  }

  #load(functionDeclaration: string, value: string, uniqueContextId: string): void {
    const call = { functionDeclaration, arguments: [{ value }], uniqueContextId, silent: true };
    this.session.post("Runtime.callFunctionOn", call);
  }

  #invoke(
    method: string,
    args: unknown[],
    options: Partial<Protocol.Runtime.CallFunctionOnRequest>,
  ): Promise<Protocol.Runtime.RemoteObject> {
    if (method !== "unfollow") this.ahead = undefined;
    if (this.gone) return Promise.reject(staleProblem());
    return new Promise((resolve, reject) => {
      this.#waiting.add(reject);
      this.session
        .send("Runtime.callFunctionOn", {
          functionDeclaration: "(method, ...args) => deskhand[method](...args)",
          arguments: [method, ...args].map((value) => ({ value })),
          uniqueContextId: this.context.uniqueId,
          silent: true,
          ...options,
        })
        .then(
          ({ result, exceptionDetails }) =>
            exceptionDetails ? reject(problemFrom(exceptionDetails)) : resolve(result),
          (error: Problem) => {
            if (error.cause && GONE.test(error.message)) this.end();
            reject(error);
          },
        )
        .finally(() => this.#waiting.delete(reject));
    });
  }
}
