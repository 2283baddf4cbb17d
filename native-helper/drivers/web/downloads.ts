/** Follows the downloads that an input starts to their end. */
import type { Measurement } from "../measurements.ts";
import type { Session } from "./cdp.ts";

type Download = Measurement & { of: "download" };

const reporting = new WeakMap<Session, Promise<void>>();

async function switchOn(browser: Session): Promise<void> {
  const spare = await browser.send("Target.createBrowserContext", { disposeOnDetach: true }).catch(() => undefined);
  await browser.send("Browser.setDownloadBehavior", { ...spare, behavior: "default", eventsEnabled: true });
  if (spare) browser.post("Target.disposeBrowserContext", spare);
}

/**
 * The browser tells of all downloads once it has been given a behaviour for those of any one context. A spare context
 * takes it, so that a folder which another client has chosen stays chosen. Electron has no such contexts.
 */
export function reportDownloads(browser: Session): Promise<void> {
  const switched = reporting.get(browser) ?? switchOn(browser).catch(() => {});
  reporting.set(browser, switched);
  return switched;
}

export class Downloads {
  readonly #byId = new Map<string, Download>();
  readonly #received = new Map<string, number>();

  get measurements(): Measurement[] {
    return [...this.#byId.values()];
  }

  get running(): boolean {
    return [...this.#byId.values()].some(({ state }) => state === "running" || state === "retrying");
  }

  get retrying(): boolean {
    return [...this.#byId.values()].some(({ state }) => state === "retrying");
  }

  /** `claims` says whether a download that this frame has begun is the input's. */
  listen(browser: Session, claims: (frameId: string) => boolean, changed: () => void): (() => void)[] {
    return [
      browser.on("Browser.downloadWillBegin", ({ guid, frameId, suggestedFilename }) => {
        if (!claims(frameId)) return;
        this.#byId.set(guid, { of: "download", state: "running", detail: suggestedFilename });
        changed();
      }),
      browser.on("Browser.downloadProgress", ({ guid, state, filePath, receivedBytes }) => {
        const download = this.#byId.get(guid);
        if (!download) return;
        // The browser starts a broken download over five times before it gives up. Only the count of bytes shows that.
        if (receivedBytes < (this.#received.get(guid) ?? 0)) download.state = "retrying";
        this.#received.set(guid, receivedBytes);
        if (state === "inProgress") return;
        download.state = state === "completed" ? "saved" : "failed";
        download.detail = filePath || download.detail;
        changed();
      }),
    ];
  }
}
