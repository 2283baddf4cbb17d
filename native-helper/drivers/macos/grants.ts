/** The two permissions that the helper holds, and the way back when an update has cost it one. */
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { MAC_HELPER } from "../../../src/protocol/macos.ts";
import { writeAtomically } from "../../../src/shared/atomic.ts";
import type { Call } from "../../call.ts";
import type { Diagnosis } from "../driver.ts";
import { toolFailed } from "./host.ts";
import type { Mac } from "./mac.ts";
import { type Grant, grantAdvice, HOLDER, missingGrant } from "./problems.ts";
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

/** By grant and executable, the code hash that last held it. */
type Holders = Record<string, string | undefined>;

function entryFor(grant: Grant): string {
  return `${grant} ${process.execPath}`;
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

  /** The first refusal also has macOS show its own prompt, which lists the helper in Settings and offers to go there. */
  async require(grant: Grant, call: Call): Promise<void> {
    const state = await this.#state(grant, call);
    if (state === "held") return;
    if (state === "missing" && !this.#prompted.has(grant)) this.#prompt(grant);
    throw missingGrant(grant, state === "lost");
  }

  async diagnose(grant: Grant, call: Call): Promise<Diagnosis> {
    this.#late.delete(grant);
    const state = await this.#state(grant, call);
    if (state === "held") return { name: grant, status: "ok", detail: `granted to ${HOLDER}` };
    const fix = `You need to ${grantAdvice(grant, state === "lost")}.`;
    return { name: grant, status: "failed", detail: missingGrant(grant, state === "lost").message, fix };
  }

  async repair(grant: Grant, call: Call): Promise<string> {
    const { host } = this.#mac;
    const lost = (await this.#state(grant, call)) === "lost";
    if (lost) {
      const reset = await host.run("tccutil", ["reset", GRANTS[grant].service, MAC_HELPER.bundleId], call.signal);
      if (!reset.ok)
        throw toolFailed(
          "the old permission could not be reset",
          reset,
          "Remove Deskhand Helper from the list in System Settings.",
        );
      await this.#record(grant, undefined);
    }
    this.#prompt(grant);
    const opened = await host.run(
      "open",
      [`x-apple.systempreferences:com.apple.preference.security?${GRANTS[grant].page}`],
      call.signal,
    );
    if (!opened.ok) throw toolFailed("System Settings did not open", opened);
    return `${lost ? "Reset the old entry and opened" : "Opened"} Privacy & Security > ${grant}. Turn on ${HOLDER} there.`;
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
    const hash = await this.#mac.service("identity").ask(call, "codeHash", process.execPath);
    const holder = (await this.#holders())[entryFor(grant)];
    if (!held) return holder && holder !== hash ? "lost" : "missing";
    this.#recorded.add(grant);
    if (holder !== hash) await this.#record(grant, hash);
    return "held";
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

  async #record(grant: Grant, hash: string | undefined): Promise<void> {
    const write = async (): Promise<void> =>
      writeAtomically(
        this.#file,
        JSON.stringify({ version: 1, holders: { ...(await this.#holders()), [entryFor(grant)]: hash } }),
      );
    this.#writing = this.#writing.then(write).catch(() => {});
    await this.#writing;
  }
}
