import { basename } from "node:path";
import { fold } from "../../src/protocol/text.ts";
import type { App, Window } from "../drivers/driver.ts";
import { isKnownAs, type KnownKind } from "../known-apps.ts";

const EDITOR_TITLE = /(?:^| [-—] )(?:code-server|Visual Studio Code|VSCodium|OpenVSCode Server|Code - OSS)(?:$| [-—] )/;

function namesOf(app: App): string[] {
  return [app.id, app.name, ...app.aliases];
}

export function answersTo(app: App, name: string): boolean {
  const wanted = fold(name.replace(/\.(?:desktop|app)$/i, ""));
  return namesOf(app).some((each) => fold(each) === wanted) || fold(app.id) === fold(name) || app.signer === name;
}

function matches(app: App, ...kinds: KnownKind[]): boolean {
  // A phone is named by its owner, so its name says nothing of what it is.
  return (
    !app.traits.includes("device") && [...namesOf(app), basename(app.signer)].some((name) => isKnownAs(name, ...kinds))
  );
}

export type AppKind = "ordinary" | "guarded" | "never";

export function kindOf(app: App): AppKind {
  if (app.traits.includes("settings") || app.traits.includes("secrets")) return "never";
  if (matches(app, "secrets", "settings", "security prompt", "deskhand")) return "never";
  if (app.traits.includes("terminal") || app.traits.includes("editor")) return "guarded";
  return matches(app, "editor", "terminal", "launcher") ? "guarded" : "ordinary";
}

/** Whether input to this window could reach one of Deskhand's prompts or controls. An editor may run in a browser. */
export function mayHostControls({ app, title }: Pick<Window, "app" | "title">): boolean {
  return kindOf(app) === "guarded" || matches(app, "dialog tool") || EDITOR_TITLE.test(title);
}
