import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { connectIfRunning } from "../client/connect.ts";
import { Problem } from "../protocol/errors.ts";
import * as feed from "../protocol/inspector.ts";
import {
  answerPrompt,
  type Method,
  type Notice,
  remember,
  setCommand,
  setPaused,
  setRemembered,
  setSessionAnswer,
  setStopped,
} from "../protocol/messages.ts";
import { explain } from "../protocol/wording.ts";
import type { Peer } from "../shared/peer.ts";
import type { Link } from "./link.ts";
import * as messages from "./page-messages.ts";

const FEED_METHODS = [feed.inspect, feed.listApps, feed.targetOf, feed.keysAt, feed.picturesOf, feed.clearTimeline];
const CONTROL_METHODS = [answerPrompt, setPaused, setStopped, remember, setRemembered, setCommand, setSessionAnswer];
const FEED_NOTICES: Notice<unknown>[] = [
  feed.showingChanged,
  feed.frameChanged,
  feed.treeChanged,
  feed.entriesChanged,
  feed.timelineCleared,
];

function html(webview: vscode.Webview, folder: vscode.Uri): string {
  const nonce = randomUUID();
  const asset = (name: string): vscode.Uri => webview.asWebviewUri(vscode.Uri.joinPath(folder, name));
  const own = webview.cspSource;
  const policy = `default-src 'none'; script-src 'nonce-${nonce}'; style-src ${own}; font-src ${own}; img-src data:; base-uri 'none'; form-action 'none'`;
  return `<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Deskhand</title>
<meta http-equiv="Content-Security-Policy" content="${policy}">
<link rel="stylesheet" href="${asset("main.css")}"></head>
<body><script nonce="${nonce}" src="${asset("main.js")}"></script></body></html>`;
}

/**
 * One inspector page, in the side bar or in a tab. It has a connection of its own for as long as it is visible, and the
 * helper captures only for open connections, so a hidden page costs nothing.
 */
export class Page {
  readonly #host: vscode.WebviewView | vscode.WebviewPanel;
  readonly #link: Link;
  readonly #handlers = new Map<string, (params: never) => unknown>();
  readonly #runs = new Map<string, messages.RecipeRun>();
  #feed: Promise<Peer | undefined> | undefined;
  /** The page's script is listening. It is unloaded whenever the page is hidden. */
  #loaded = false;
  #pending: messages.Destination | undefined;
  #disposed = false;

  constructor(host: vscode.WebviewView | vscode.WebviewPanel, link: Link) {
    this.#host = host;
    this.#link = link;
    this.#serveAll();
    const { webview } = host;
    const folder = vscode.Uri.joinPath(vscode.Uri.file(link.installation.dist), "webview");
    const onVisibility = "onDidChangeVisibility" in host ? host.onDidChangeVisibility : host.onDidChangeViewState;
    const listeners = vscode.Disposable.from(
      webview.onDidReceiveMessage((envelope: messages.Envelope) => this.#receive(envelope)),
      onVisibility(() => this.#sync()),
      link.onChange(() => this.#sync()),
    );
    host.onDidDispose(() => {
      this.#disposed = true;
      listeners.dispose();
      this.#closeFeed();
    });
    webview.options = { enableScripts: true, localResourceRoots: [folder] };
    webview.html = html(webview, folder);
  }

  get visible(): boolean {
    return !this.#disposed && this.#host.visible;
  }

  navigate(destination: messages.Destination): void {
    if (this.#loaded) this.#notify(messages.navigated, destination);
    else this.#pending = destination;
  }

  #serve<Params, Reply>(method: Method<Params, Reply>, handler: (params: Params) => Promise<Reply>): void {
    this.#handlers.set(method.name, handler);
  }

  #serveAll(): void {
    const link = this.#link;
    for (const method of CONTROL_METHODS as Method<unknown, unknown>[]) {
      this.#serve(method, (params) => link.client.request(method, params));
    }
    for (const method of FEED_METHODS as Method<unknown, unknown>[]) {
      this.#serve(method, async (params) => {
        const peer = await this.#feed;
        if (!peer) throw new Problem("unavailable", "the helper is not running");
        return peer.request(method, params);
      });
    }
    this.#serve(messages.ready, async () => {
      this.#loaded = true;
      this.#closeFeed();
      if (this.#pending) this.navigate(this.#pending);
      this.#pending = undefined;
      this.#notify(messages.runsChanged, [...this.#runs.values()]);
      const started = link.start();
      this.#sync();
      await started;
      await link.readRecipes();
      return null;
    });
    this.#serve(messages.runCommand, async ({ name, argument }) => {
      if (messages.PAGE_COMMANDS.includes(name)) await vscode.commands.executeCommand(`deskhand.${name}`, argument);
      return null;
    });
    this.#serve(messages.runVerb, ({ verb, args }) => link.call(verb, args));
    this.#serve(messages.runRecipe, async (request) => {
      const run = { ...request, started: Date.now() };
      this.#noteRun(run);
      const result = await vscode.window.withProgress(
        { location: vscode.ProgressLocation.Notification, title: "Deskhand is running a recipe", cancellable: true },
        (_progress, token) => link.call("recipe", { ...request }, token),
      );
      this.#noteRun({ ...run, result });
      return null;
    });
    this.#serve(messages.copyText, async ({ text }) => {
      await vscode.env.clipboard.writeText(text);
      return null;
    });
  }

  #noteRun(run: messages.RecipeRun): void {
    this.#notify(messages.runsChanged, [...this.#runs.set(run.name, run).values()]);
  }

  async #receive({ id, method = "", params }: messages.Envelope): Promise<void> {
    try {
      const handler = this.#handlers.get(method);
      if (!handler) throw new Problem("unsupported", `the page may not ask for ${method}`);
      this.#post({ id, reply: await handler(params as never) });
    } catch (error) {
      this.#post({ id, error: explain(error) });
    }
  }

  #sync(): void {
    this.#loaded &&= this.visible;
    if (this.#loaded) this.#notify(messages.statusChanged, this.#link.status);
    if (this.#loaded && this.#link.status.control) this.#feed ??= this.#openFeed();
    else this.#closeFeed();
  }

  /** If the helper has gone, the link hears of it too, and the feed is opened again when the link is. */
  async #openFeed(): Promise<Peer | undefined> {
    const { installation, identity } = this.#link;
    const peer = await connectIfRunning(installation.home, identity).catch(() => undefined);
    for (const notice of FEED_NOTICES) peer?.on(notice, (params) => this.#notify(notice, params));
    peer?.request(feed.openInspector, null).then(
      (entries) => this.#notify(messages.feedOpened, entries),
      () => peer.close(),
    );
    return peer;
  }

  #closeFeed(): void {
    void this.#feed?.then((peer) => peer?.close());
    this.#feed = undefined;
  }

  #notify<Params>(notice: Notice<Params>, params: Params): void {
    this.#post({ method: notice.name, params });
  }

  #post(envelope: messages.Envelope): void {
    if (this.visible) void this.#host.webview.postMessage(envelope);
  }
}
