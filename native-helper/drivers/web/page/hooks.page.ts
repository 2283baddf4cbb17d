/**
 * Runs in the page's own world. For the length of one action it wraps the ways in which a handler goes on later, so
 * that the cause is carried along. It defines no global, and puts every function back.
 */
import { Bridge, type HookCommand, type HookMessage, type WorkKind } from "./bridge.ts";
import { Channel } from "./channels.ts";
import { type Around, applyPatches, type Callable, listen, removePatches, wrap } from "./patches.ts";
import { ASKING_CALLS, asking, isSilent } from "./questions.ts";
import { takeIn } from "./responses.ts";

const SCHEDULERS: [start: string, cancel: string, kind: WorkKind][] = [
  ["setTimeout", "clearTimeout", "timer"],
  ["setInterval", "clearInterval", "timer"],
  ["requestAnimationFrame", "cancelAnimationFrame", "frame"],
  ["requestIdleCallback", "cancelIdleCallback", "task"],
];
const PROMISES: [owner: string, methods: string, kind: WorkKind, copies?: true][] = [
  ["window", "fetch", "request"],
  ["Response", "json text blob arrayBuffer formData bytes", "request"],
  ["ReadableStreamDefaultReader", "read", "task"],
  ["Blob", "text arrayBuffer bytes", "task"],
  ["SubtleCrypto", "digest encrypt decrypt sign verify importKey deriveKey deriveBits generateKey", "task"],
  ["Scheduler", "yield", "task"],
  ["Clipboard", "writeText write", "task", true],
];
const CALLBACKS: [owner: string, method: string][] = [
  ["Scheduler", "postTask"],
  ["Document", "startViewTransition"],
  ["HTMLCanvasElement", "toBlob"],
];
/** Calls whose outcome arrives as events, on the object itself or on the one that they return. */
const SOURCES: [owner: string, methods: string, kind: WorkKind, on: "self" | "result", lastEvents: string][] = [
  ["XMLHttpRequest", "send", "request", "self", "loadend"],
  ["FileReader", "readAsText readAsDataURL readAsArrayBuffer", "task", "self", "loadend"],
  ["IDBFactory", "open", "task", "result", "success error"],
  ["IDBDatabase", "transaction", "task", "result", "complete abort"],
  ["Element", "animate", "task", "result", "finish cancel"],
];

let bridge: Bridge<HookMessage, HookCommand>;
const handles = new Map<string, number>();
const sources = new Map<unknown, number>();
const messages = new Set<number>();
const channels = new Map<unknown, Channel>();

function begin(kind: WorkKind, delay = 0, requests = false): number {
  return bridge.call({ op: "begin", kind, delay, requests });
}

/** Makes the callback in `args` run as the work of the input, if that is who passed it. */
function carry(args: unknown[], kind: WorkKind, delay = 0): number {
  const callback = args[0];
  const id = typeof callback === "function" ? begin(kind, delay) : 0;
  if (id === 0) return 0;
  args[0] = function (this: unknown, ...values: unknown[]): unknown {
    bridge.call({ op: "run", id });
    return Reflect.apply(callback as Callable, this, values);
  };
  return id;
}

function wrapSchedulers(): void {
  for (const [start, cancel, kind] of SCHEDULERS) {
    wrap("window", start, (proceed, args) => {
      const id = carry(args, kind, kind === "timer" ? Number(args[1]) || 0 : 0);
      const handle = proceed();
      if (id) handles.set(`${kind}${handle}`, id);
      return handle;
    });
    wrap("window", cancel, (proceed, args) => {
      const id = handles.get(`${kind}${args[0]}`);
      if (id) bridge.call({ op: "drop", id });
      return proceed();
    });
  }
  for (const [owner, method] of CALLBACKS) {
    wrap(owner, method, (proceed, args) => {
      carry(args, "task");
      return proceed();
    });
  }
}

function noteFailure(error: unknown): void {
  if (error instanceof Error && error.name !== "AbortError") bridge.call({ op: "failed", text: String(error) });
}

function wrapPromises(): void {
  for (const [owner, methods, kind, copies] of PROMISES) {
    wrap(owner, methods, (proceed, args) => {
      const id = begin(kind, 0, methods === "fetch");
      const promise = proceed() as Promise<unknown>;
      if (id === 0) return promise;
      return promise.then(
        (value) => {
          bridge.call({ op: "run", id });
          if (value instanceof Response) takeIn(value, args).catch(() => {});
          if (copies) bridge.call({ op: "copied" });
          return value;
        },
        (error) => {
          bridge.call({ op: "run", id });
          noteFailure(error);
          throw error;
        },
      );
    });
  }
}

function wrapQuestions(): void {
  for (const question of ASKING_CALLS) {
    wrap(question.owner, question.methods, (proceed, args) => {
      const id = isSilent(question, args) ? 0 : begin("task");
      if (id === 0) return proceed();
      return asking(question, args, proceed, ({ open, error }) => {
        bridge.call({ op: "run", id });
        noteFailure(error);
        if (open) bridge.call({ op: "asks", about: question.about });
      });
    });
  }
}

/** A handler that only fills in a field calls nothing that is wrapped, so fields are looked at before and after it. */
function listenForArrival(request: XMLHttpRequest): void {
  listen(request, "readystatechange", () => request.readyState < request.DONE && bridge.call({ op: "arriving" }));
  listen(request, "loadend", () => request.status > 0 && bridge.call({ op: "arrived" }));
}

function wrapChannels(): void {
  const around: Around = (proceed, [data], self) => {
    const likely = begin("reply");
    if (likely === 0) return proceed();
    const known = channels.get(self);
    const channel = known ?? new Channel(begin("task"), likely);
    channel.sent(data);
    channels.set(self, channel);
    bridge.call({ op: "drop", id: channel.certain });
    listen(
      self,
      "message",
      (event: MessageEvent) => channel.endsWith(event) && bridge.call({ op: "drop", id: likely }),
    );
    return proceed();
  };
  wrap("WebSocket", "send", around);
  wrap("Worker", "postMessage", around);
}

function wrapSources(): void {
  for (const [owner, methods, kind, on, lastEvents] of SOURCES) {
    wrap(owner, methods, (proceed, _args, self) => {
      const isRequest = self instanceof XMLHttpRequest;
      // The browser tells the helper of a request as it is sent, and must have been told whose it is by then.
      const early = isRequest && self.readyState === self.OPENED ? begin(kind, 0, true) : 0;
      const result = proceed();
      const source = on === "self" ? self : (result as EventTarget);
      const id = isRequest ? early : sources.has(source) ? 0 : begin(kind);
      if (id === 0) return result;
      if (isRequest && self.readyState === self.DONE) {
        bridge.call({ op: "drop", id });
        return result;
      }
      if (isRequest) listenForArrival(self);
      sources.set(source, id);
      const end = (): void => {
        bridge.call({ op: "drop", id });
        // Listeners that the page added after this one have yet to run.
        afterMessages(() => sources.get(source) === id && sources.delete(source));
      };
      for (const type of lastEvents.split(" ")) listen(source, type, end);
      return result;
    });
  }
}

const postToPort = MessagePort.prototype.postMessage;

function afterMessages(then: () => void): void {
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = (): void => {
    port1.close();
    then();
  };
  Reflect.apply(postToPort, port2, [0]);
}

/** Frameworks put off rendering by sending themselves a message. Which port receives it cannot be seen. */
function wrapMessages(): void {
  const around: Around = (proceed) => {
    const result = proceed();
    const id = begin("task");
    if (id === 0) return result;
    messages.add(id);
    afterMessages(() =>
      afterMessages(() => {
        messages.delete(id);
        bridge.call({ op: "drop", id });
      }),
    );
    return result;
  };
  wrap("MessagePort", "postMessage", around);
  wrap("window", "postMessage", around);
}

function announce(owner: string, methods: string, op: "scroll" | "traverse" | "route" | "log"): void {
  wrap(owner, methods, (proceed) => {
    bridge.call({ op });
    return proceed();
  });
}

function currentSource(): number | undefined {
  const { event } = window;
  const target = event?.target;
  // An error event hides the event whose listener threw: a request's end, or a framework's message to render.
  const threw = event instanceof ErrorEvent;
  for (const [source, id] of threw ? sources : [])
    if (source instanceof XMLHttpRequest && source.readyState === source.DONE) return id;
  if (threw || (event instanceof MessageEvent && (target instanceof MessagePort || event.source === window))) {
    let latest: number | undefined;
    messages.forEach((id) => {
      latest = id;
    });
    return latest;
  }
  if (event instanceof MessageEvent && channels.has(target)) return channels.get(target)?.workOf(event);
  return sources.get(target) ?? (target instanceof IDBRequest ? sources.get(target.transaction) : undefined);
}

function start(): void {
  listen(window, "error", (event: ErrorEvent) =>
    bridge.call({ op: "thrown", text: event.message, source: currentSource() ?? 0 }),
  );
  listen(window, "unhandledrejection", ({ reason }: PromiseRejectionEvent) => {
    if (reason?.name !== "AbortError") bridge.call({ op: "rejected", text: String(reason) });
  });
  applyPatches();
}

function listPatches(): void {
  wrapSchedulers();
  wrapPromises();
  wrapQuestions();
  wrapSources();
  wrapChannels();
  wrapMessages();
  announce("window", "scroll scrollTo scrollBy", "scroll");
  announce("Element", "scroll scrollTo scrollBy scrollIntoView", "scroll");
  announce("console", "error assert", "log");
  announce("History", "pushState replaceState", "route");
  announce("History", "back forward go", "traverse");
  wrap("HTMLElement", "click", (proceed, _args, self) => {
    if (self instanceof HTMLAnchorElement && self.hasAttribute("download")) bridge.call({ op: "download" });
    return proceed();
  });
}

function stop(): void {
  removePatches();
  handles.clear();
  sources.clear();
  messages.clear();
  channels.clear();
}

/** Hands the bridge to the isolated world, which is listening for an event of this name. */
export function install(handshake: string): void {
  listPatches();
  const host = Bridge.createHost();
  bridge = new Bridge(host, "page", (command) => {
    if (command.op === "source") return currentSource();
    stop();
    if (command.op === "start") start();
    return undefined;
  });
  window.dispatchEvent(new FocusEvent(handshake, { relatedTarget: host }));
}
