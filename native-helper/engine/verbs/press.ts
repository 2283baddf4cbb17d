import { type Chord, formatKeys, isNamedKey, parseKeys } from "../../../src/protocol/keys.ts";
import { LOOK_FIRST, type Outcome } from "../../../src/protocol/result.ts";
import { plural, quote } from "../../../src/protocol/text.ts";
import type { Args } from "../../../src/protocol/verbs.ts";
import { foreseeableKeys } from "../../gate/destructive/keys.ts";
import { input, onTheWay, type Plan, type Steps } from "../action/plan.ts";
import { withEarlierChanges } from "../action/report.ts";
import type { AdmittedWindow } from "../apps/windows.ts";
import type { CallContext } from "../context.ts";
import { type Verb, windowAction } from "../job.ts";
import { type ResolvedTarget, resolveOrWindow } from "../locate/resolve.ts";
import type { AppSnapshot } from "../tree/app-snapshot.ts";
import { label } from "../tree/lines.ts";
import type { WindowTree } from "../tree/window-tree.ts";

type Keyed = ResolvedTarget & { chords: Chord[] };

function hasPasswordField(tree: WindowTree): boolean {
  return [...tree.nodes()].some(({ password }) => password);
}

/** Finds what the next keys go to, and how many of them can be sent before the window must be looked at again. */
async function findReceiver(
  admitted: AdmittedWindow,
  target: string | undefined,
  rest: Chord[],
  after: AppSnapshot | undefined,
  context: CallContext,
): Promise<Keyed> {
  const found = await resolveOrWindow(admitted, target, { after }, context);
  const foreseen = rest.slice(0, foreseeableKeys(rest, found.node ?? found.tree.focused()));
  // Tab may lead into a password field or out of one, which only another look tells.
  const tab = hasPasswordField(found.tree) ? foreseen.findIndex(({ key }) => key === "tab") : -1;
  const spellsOn = tab >= 0 && foreseen.slice(tab).some(({ key }) => !isNamedKey(key));
  return { ...found, chords: spellsOn ? foreseen.slice(0, tab + 1) : foreseen };
}

function planPress({ chords, ...found }: Keyed, earlier: Chord[]): Plan {
  const { node, tree } = found;
  const receiver = node ?? tree.focused();
  // A window in the background may not say where its focus is.
  const spells = chords.some(({ key, modifiers }) => !isNamedKey(key) && modifiers.every((each) => each === "shift"));
  const secret = receiver ? receiver.password : spells && hasPasswordField(tree);
  const all = [...earlier, ...chords];
  const keys = secret ? plural(all.length, "key") : quote(formatKeys(all));
  return {
    found,
    input: { kind: "press", node, chords },
    summary: `pressed ${keys}${node ? ` on ${label(node)}` : ""}`,
    secret,
  };
}

/** A key that presses a control may bring up another, which the gate has not seen. So a sequence may take several inputs. */
async function* pressKeys(admitted: AdmittedWindow, chords: Chord[], args: Args<"press">, context: CallContext): Steps {
  let outcome: Outcome | undefined;
  let latest: AppSnapshot | undefined;
  let hidden = false;
  for (let done = 0; ; ) {
    const first = await findReceiver(
      admitted,
      done === 0 ? args.target : undefined,
      chords.slice(done),
      latest,
      context,
    );
    const last = done + first.chords.length === chords.length;
    const step = yield* input(last ? args : onTheWay(args), {
      first,
      locate: async (after) => ({
        ...(await findReceiver(admitted, done === 0 ? args.target : undefined, first.chords, after, context)),
        chords: first.chords,
      }),
      plan: (found) => planPress(found, hidden ? [] : chords.slice(0, done)),
    });
    outcome = outcome ? withEarlierChanges(step.outcome, outcome) : step.outcome;
    if (last) return outcome;
    if (outcome.status === "failed") return { ...outcome, next: `The keys after these were not sent. ${LOOK_FIRST}` };
    done += first.chords.length;
    hidden ||= step.plan.secret === true;
    latest = step.observed?.after;
  }
}

export const press: Verb<"press"> = (args) => {
  const chords = parseKeys(args.keys);
  return windowAction(args, "press keys in it", (admitted, context) => pressKeys(admitted, chords, args, context));
};
