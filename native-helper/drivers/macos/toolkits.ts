/** What is known of each kind of app. Routes are chosen from this table before anything is sent. */
import { isKnownAs } from "../../known-apps.ts";
import type { Trait } from "../driver.ts";
import type { BundleFacts } from "./services/identity.ts";

export interface Toolkit {
  name: string;
  /** How long it takes to start showing an effect, in ms. */
  latency: number;
  /** What becomes of a value written through accessibility: the app takes it, may merely echo it, or drops it. */
  writes: "taken" | "echoed" | "dropped";
  /** Whether keys and pointer events posted to its process arrive while it is in the background. */
  postedKeys: boolean;
  postedPointer: boolean;
  /** Its one-line fields only echo a written value. The app hears of text that goes through the field's editor. */
  fieldEditor?: true;
  /** It builds the tree of its content only when asked to. */
  sleeps?: true;
  /** It passes on key codes and ignores the text that comes with them. */
  keyCodesOnly?: true;
}

const FOREIGN = { latency: 250, writes: "echoed", postedKeys: false, postedPointer: false } as const;
const APPKIT: Toolkit = {
  name: "AppKit",
  latency: 120,
  writes: "taken",
  postedKeys: true,
  postedPointer: true,
  fieldEditor: true,
};
/** It puts a written value in through its editor, as if typed. */
const WEBKIT: Toolkit = { name: "WebKit", latency: 250, writes: "taken", postedKeys: true, postedPointer: false };
const FILE_PANEL: Toolkit = { ...FOREIGN, name: "a file panel", writes: "taken", fieldEditor: true };

const BY_ID: [RegExp, Toolkit][] = [
  [/^com\.apple\.iphonesimulator$/, { ...FOREIGN, name: "Simulator", writes: "taken", keyCodesOnly: true }],
  [/^com\.apple\.ScreenSharing$/, { ...FOREIGN, name: "Screen Sharing", writes: "dropped", keyCodesOnly: true }],
];

const BY_FILE: [RegExp, Toolkit][] = [
  [/ Framework\.framework$/, { ...FOREIGN, name: "Chromium", sleeps: true }],
  [/^XUL$/, { ...FOREIGN, name: "Gecko", sleeps: true }],
  [/^QtCore\.framework$/, { ...FOREIGN, name: "Qt", writes: "taken", postedKeys: true }],
  [/^FlutterMacOS\.framework$/, { ...FOREIGN, name: "Flutter" }],
  [/^(jbr|Java|Eclipse)$/, { ...FOREIGN, name: "Java", writes: "dropped" }],
  [/^Tk\.framework$/, { ...FOREIGN, name: "Tk", writes: "dropped" }],
];

export function toolkitOf(id: string, { files, catalyst }: BundleFacts): Toolkit {
  const known =
    BY_ID.find(([pattern]) => pattern.test(id)) ??
    BY_FILE.find(([pattern]) => files.some((file) => pattern.test(file)));
  return known?.[1] ?? (catalyst ? { ...FOREIGN, name: "Catalyst", writes: "taken" } : APPKIT);
}

/** A web view and a file panel follow rules of their own, whichever app shows them. */
export function toolkitAt(app: Toolkit, element?: { web: boolean; filePanel: boolean }): Toolkit {
  if (element?.filePanel) return FILE_PANEL;
  return element?.web && app === APPKIT ? WEBKIT : app;
}

export function traitsOf(id: string, facts: BundleFacts): Trait[] {
  const electron = facts.files.includes("Electron Framework.framework");
  const engine = !electron && toolkitOf(id, facts).sleeps === true;
  const traits: [Trait, boolean][] = [
    // A terminal that is not known by name is told by the manual-page links that it opens.
    ["terminal", isKnownAs(id, "terminal") || facts.schemes.includes("x-man-page")],
    ["browser", isKnownAs(id, "browser") || (engine && facts.schemes.includes("https"))],
    ["electron", electron],
    // Every descendant of VS Code has this file, whatever it calls itself.
    ["editor", electron && facts.files.includes("product.json")],
    ["secrets", facts.schemes.includes("otpauth")],
  ];
  return traits.flatMap(([trait, holds]) => (holds ? [trait] : []));
}
