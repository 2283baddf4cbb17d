import { Problem } from "../../../src/protocol/errors.ts";
import { mention, plural, quote } from "../../../src/protocol/text.ts";
import { VERBS } from "../../../src/protocol/verbs.ts";
import { defaultWindow, findApp } from "../../engine/apps/admission.ts";
import { isEmbedded, type WindowHandle, windowsNamed } from "../../engine/apps/windows.ts";
import type { CallContext } from "../../engine/context.ts";
import { NEW_TAB } from "../../engine/verbs/open-tab.ts";
import { originOf, originsMeant } from "../../gate/origins.ts";
import type { RecipeStep } from "../store/format.ts";

/** The window for a step of a run that last worked in `tab`, or undefined to leave it to the verb. */
export async function windowFor(
  step: RecipeStep,
  tab: string | undefined,
  context: CallContext,
): Promise<string | undefined> {
  const { verb, args, site, sameTab } = step;
  // A run may come back to the tab that it has worked in, so a later `open` must not take that over.
  if (verb === "open") return sameTab ? tab : tab && args.url && !args.window ? NEW_TAB : undefined;
  if (!args.app || !("window" in VERBS[verb].schema.shape)) return undefined;
  if (site === undefined && (tab === undefined || args.window || args.target?.startsWith("menu:"))) return undefined;
  const app = await findApp(args.app, context);
  const handles = await context.registry.handles(app, context.call);
  const usual = defaultWindow(app, handles, context);
  // A dialog of the browser's own, such as a file panel, comes before any tab.
  if (site === undefined) return isEmbedded(usual) ? tab : undefined;
  const origins = originsMeant(site);
  const showing = handles.filter(({ window }) => origins.includes(originOf(window.url ?? "", app) ?? ""));
  const fitting = args.window ? windowsNamed(showing, args.window) : showing;
  const tests: ((handle: WindowHandle) => boolean | undefined)[] = [
    ({ window }) => window.id === tab,
    (handle) => handle === usual,
    () => fitting.length === 1,
  ];
  const [chosen] = tests.flatMap((test) => fitting.filter(test));
  if (chosen) return chosen.window.id;
  throw fitting.length === 0
    ? new Problem("no-window", `no window of ${mention(app.name)} shows ${quote(site)}`, { next: "Open it first." })
    : new Problem("ambiguous", `${plural(fitting.length, "tab")} show ${quote(site)}`, {
        next: "Take a snapshot of the right one first, which makes it this session's tab.",
      });
}
