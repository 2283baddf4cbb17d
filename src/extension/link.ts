import { randomUUID } from "node:crypto";
import { type FSWatcher, watch } from "node:fs";
import * as vscode from "vscode";
import { HelperClient } from "../client/client.ts";
import type { Installation } from "../connect/launcher.ts";
import { type Identity, stateChanged, subscribe } from "../protocol/messages.ts";
import { readRecipes, recipesChanged } from "../protocol/recipes.ts";
import type { Result } from "../protocol/result.ts";
import { explain } from "../protocol/wording.ts";
import { prepareHome } from "../shared/home.ts";
import { isPausedOnDisk } from "../shared/pause.ts";
import type { Peer } from "../shared/peer.ts";
import { requirePlatform } from "../shared/platform.ts";
import type { Status } from "./page-messages.ts";

/**
 * This window's connection to the helper, as the user. It starts no helper until the user asks for something, but
 * joins any that an agent starts, so that its questions are shown here.
 */
export class Link implements vscode.Disposable {
  readonly installation: Installation;
  readonly identity: Identity = { client: vscode.env.appName, session: randomUUID(), role: "user" };
  readonly client: HelperClient;
  status: Status = {};
  readonly #changed = new vscode.EventEmitter<Status>();
  readonly onChange: vscode.Event<Status> = this.#changed.event;
  readonly #connected = new vscode.EventEmitter<Peer>();
  readonly onConnect: vscode.Event<Peer> = this.#connected.event;
  #watcher: FSWatcher | undefined;
  #disposed = false;

  constructor(installation: Installation) {
    this.installation = installation;
    this.client = new HelperClient({
      ...installation,
      identity: this.identity,
      onConnect: (peer) => void this.#follow(peer),
    });
  }

  /** Joins the helper if it is running, and otherwise when one starts. */
  standBy(): void {
    this.#watcher?.close();
    if (this.#disposed) return;
    try {
      requirePlatform(this.installation.dist);
      const home = prepareHome(this.installation.home);
      // A helper that has just been killed may still take a connection, so whether one answers is no sign that it runs.
      const join = (): Promise<unknown> =>
        this.client.peerIfRunning().catch((error: unknown) => this.#update({ fault: explain(error) }));
      // macOS reports no new socket, so any change counts: the last is the removal of the helper's start-up lock.
      // A change during one attempt gets an attempt of its own.
      let attempts = join();
      this.#watcher = watch(home, () => {
        attempts = attempts.then(() => this.#disposed || join());
      });
      this.#watcher.on("error", (error) => this.#update({ fault: explain(error) }));
      this.#update({});
    } catch (error) {
      this.#update({ fault: explain(error) });
    }
  }

  /** Connects, starting the helper if need be. A failure shows in the status. */
  async start(): Promise<void> {
    if (this.status.control || this.#disposed) return;
    this.#update({ starting: true, fault: undefined });
    await this.client.peer().catch((error: unknown) => this.#update({ starting: false, fault: explain(error) }));
  }

  /** Runs a verb as the user. The gate never holds such a call, so it is from here that Pause ends it. */
  async call(verb: string, args: Record<string, unknown>, token?: vscode.CancellationToken): Promise<Result> {
    const controller = new AbortController();
    const wasPaused = this.status.control?.paused;
    const listeners = [
      token?.onCancellationRequested(() => controller.abort()),
      this.onChange(({ control }) => control?.paused && wasPaused === false && controller.abort()),
    ];
    const result = await this.client.call(verb, args, { signal: controller.signal });
    for (const listener of listeners) listener?.dispose();
    return result;
  }

  /** Nothing watches the recipes' folder, so this is called whenever the user may have edited a file. */
  async readRecipes(): Promise<void> {
    if (this.status.control) this.#update({ recipes: await this.client.request(readRecipes, null) });
  }

  dispose(): void {
    this.#disposed = true;
    this.#watcher?.close();
    this.client.close();
    this.#changed.dispose();
    this.#connected.dispose();
  }

  async #follow(peer: Peer): Promise<void> {
    this.#watcher?.close();
    this.#connected.fire(peer);
    peer.on(stateChanged, (control) => this.#update({ control }));
    peer.on(recipesChanged, (recipes) => this.#update({ recipes }));
    void peer.closed.then(() => {
      this.#update({ control: undefined, recipes: undefined, starting: false });
      this.standBy();
    });
    try {
      const control = await peer.request(subscribe, null);
      this.#update({ control: this.status.control ?? control, starting: false, fault: undefined });
      await this.readRecipes();
    } catch (error) {
      if (peer.open) this.#update({ fault: explain(error) });
    }
  }

  #update(change: Status): void {
    const status = { ...this.status, ...change };
    this.status = { ...status, paused: status.control?.paused ?? isPausedOnDisk(this.installation.home) };
    this.#changed.fire(this.status);
  }
}
