/** The two permissions that the helper holds, and the way back when an update has cost it one. */
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { MAC_HELPER } from "../../../src/protocol/macos.ts";
import { writeAtomically } from "../../../src/shared/atomic.ts";
import type { Call } from "../../call.ts";
import type { Diagnosis } from "../driver.ts";
import { type ToolResult, toolFailed } from "./host.ts";
import type { Mac } from "./mac.ts";
import { type Grant, grantAdvice, helperBundle, holder, missingGrant } from "./problems.ts";
import { osascript } from "./scripts.ts";

export const GRANTS = {
  Accessibility: { service: "Accessibility", page: "Privacy_Accessibility", check: "AXIsProcessTrusted" },
  "Screen Recording": {
    service: "ScreenCapture",
    page: "Privacy_ScreenCapture",
    check: "CGPreflightScreenCaptureAccess",
  },
} as const;

/** A child of the helper is answered for the helper. */
const CHECK = `function run([name]) {
  ObjC.import("ApplicationServices");
  ObjC.bindFunction(name, ["bool", []]);
  return Boolean($[name]());
}`;

/** By grant and executable, the code hash that last held it, and the one that last asked for it. */
type Holders = Record<string, string | undefined>;

function entryFor(grant: Grant): string {
  return `${grant} ${process.execPath}`;
}

function askedEntryFor(grant: Grant): string {
  return `asked ${entryFor(grant)}`;
}

/** Asking does not always put the helper in the list, and it lies in a folder that the Finder hides. */
function ifUnlisted(): string {
  const bundle = helperBundle();
  return bundle ? ` If it is not in the list, add it with +, pressing Cmd+Shift+G to enter ${bundle}` : "";
}

export class Grants {
  readonly #mac: Mac;
  readonly #file: string;
  readonly #recorded = new Set<Grant>();
  readonly #prompted = new Set<Grant>();
  /** Those that were granted after this process was told no. */
  readonly #late = new Set<Grant>();
  #writing: Promise<unknown> = Promise.resolve();

  constructor(mac: Mac, home: string) {
    this.#mac = mac;
    this.#file = join(home, "grants.json");
  }

  /** With `prompts`, the first refusal also has macOS show its own prompt, which offers to go to Settings. */
  async require(grant: Grant, call: Call, prompts: boolean = true): Promise<void> {
    const state = await this.#state(grant, call);
    if (state === "held") return;
    if (prompts && state === "missing" && !this.#prompted.has(grant)) await this.#ask(grant, call);
    throw missingGrant(grant, state === "lost");
  }

  async diagnose(grant: Grant, call: Call): Promise<Diagnosis> {
    this.#late.delete(grant);
    const state = await this.#state(grant, call);
    if (state === "held") return { name: grant, status: "ok", detail: `granted to ${holder()}` };
    const fix = `You need to ${grantAdvice(grant, state === "lost")}.${ifUnlisted()}`;
    return {
      name: grant,
      status: "failed",
      detail: missingGrant(grant, state === "lost").message,
      fix,
      repairable: true,
    };
  }

  async repair(grant: Grant, call: Call): Promise<string> {
    const { host } = this.#mac;
    const state = await this.#state(grant, call);
    const lost = state === "lost";
    if (lost) {
      const reset = await this.#reset(grant, call);
      if (!reset.ok)
        throw toolFailed(
          "the old permission could not be reset",
          reset,
          "Remove Deskhand Helper from the list in System Settings.",
        );
      await this.#record(entryFor(grant), undefined);
      await this.#record(askedEntryFor(grant), await this.#ownHash(call));
    }
    if (state === "missing") await this.#ask(grant, call);
    else this.#prompt(grant);
    const opened = await host.run(
      "open",
      [`x-apple.systempreferences:com.apple.preference.security?${GRANTS[grant].page}`],
      call.signal,
    );
    if (!opened.ok) throw toolFailed("System Settings did not open", opened);
    return `${lost ? "Reset the old entry and opened" : "Opened"} Privacy & Security > ${grant}. Turn on ${holder()} there.${ifUnlisted()}`;
  }

  /** A process is told no for as long as it lives, also once the user has said yes. So a new one is asked too. */
  async #isHeld(grant: Grant, call: Call): Promise<boolean> {
    const { system, host } = this.#mac;
    const { check } = GRANTS[grant];
    if (this.#late.has(grant) || system.c[check]()) return true;
    const answer = await osascript(host, "JavaScript", CHECK, [check], call.signal).catch(() => "false");
    if (answer === "true") this.#late.add(grant);
    return answer === "true";
  }

  async #state(grant: Grant, call: Call): Promise<"held" | "missing" | "lost"> {
    const held = await this.#isHeld(grant, call);
    if (held && this.#recorded.has(grant)) return "held";
    const hash = await this.#ownHash(call);
    const last = (await this.#holders())[entryFor(grant)];
    if (!held) return last && last !== hash ? "lost" : "missing";
    this.#recorded.add(grant);
    if (last !== hash) await this.#record(entryFor(grant), hash);
    return "held";
  }

  #ownHash(call: Call): Promise<string | undefined> {
    return this.#mac.service("identity").ask(call, "codeHash", process.execPath);
  }

  #reset(grant: Grant, call: Call): Promise<ToolResult> {
    return this.#mac.host.run("tccutil", ["reset", GRANTS[grant].service, MAC_HELPER.bundleId], call.signal);
  }

  /**
   * An earlier build may have been granted this and never used it, so that nothing records it. Its entry shows as on,
   * counts for nothing and keeps the prompt away. So each build clears the entry before it first asks.
   */
  async #ask(grant: Grant, call: Call): Promise<void> {
    this.#prompted.add(grant);
    const [hash, known] = [await this.#ownHash(call), await this.#holders()];
    if (helperBundle() && known[entryFor(grant)] !== hash && known[askedEntryFor(grant)] !== hash) {
      // This fails where there is no entry.
      await this.#reset(grant, call);
      await this.#record(askedEntryFor(grant), hash);
    }
    this.#prompt(grant);
  }

  #prompt(grant: Grant): void {
    const { system } = this.#mac;
    const { c, symbols } = system;
    this.#prompted.add(grant);
    if (grant === "Screen Recording") c.CGRequestScreenCaptureAccess();
    else
      system.scoped(() =>
        c.AXIsProcessTrustedWithOptions(
          system.dictionary([symbols.kAXTrustedCheckOptionPrompt], [symbols.kCFBooleanTrue]),
        ),
      );
  }

  /** The record only sharpens a message, so one that cannot be read or written counts as none. */
  #holders(): Promise<Holders> {
    return readFile(this.#file, "utf8")
      .then((text) => ({ ...JSON.parse(text).holders }))
      .catch(() => ({}));
  }

  async #record(entry: string, hash: string | undefined): Promise<void> {
    const write = async (): Promise<void> =>
      writeAtomically(
        this.#file,
        JSON.stringify({ version: 1, holders: { ...(await this.#holders()), [entry]: hash } }),
      );
    this.#writing = this.#writing.then(write).catch(() => {});
    await this.#writing;
  }
}
