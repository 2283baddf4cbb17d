/** Long runs of like controls, such as a palette's swatches, which a snapshot writes on one line. */

import type { UiNode } from "../../../src/protocol/node.ts";
import { IMAGES } from "../../../src/protocol/roles.ts";
import { quote } from "../../../src/protocol/text.ts";
import { stateOf } from "./lines.ts";

/** More than a month has days, or a toolbar buttons. */
const LONG_RUN = 40;
/** Characters of names on a run's line. All the keys of a calculator or a keyboard fit. */
const NAMES = 500;
/** Links, rows and options are content, and are never folded. */
const FOLDED: ReadonlySet<string> = new Set(["button", "radio", "canvas", "generic", ...IMAGES]);

/** The control that a node is or merely wraps, if its role and its name are all there is to say of it. */
function plainControl(node: UiNode): UiNode | undefined {
  const [child, second] = node.children;
  if (second || stateOf(node).some((state) => state && state !== "clickable")) return undefined;
  if (child) return node.name ? undefined : plainControl(child);
  return node.name && FOLDED.has(node.role) ? node : undefined;
}

function runLine(controls: UiNode[]): string {
  let size = 0;
  const names = controls
    .map(({ name }) => quote(name))
    .filter((name) => {
      size += name.length + 2;
      return size <= NAMES;
    });
  const left = controls.length - names.length;
  return `${controls.length} alike: ${controls[0]?.role} ${names.join(", ")}${left > 0 ? ` and ${left} more: use find` : ""}`;
}

/** The siblings, with a line in place of each long run. A run has no refs, so its names must all differ. */
export function* foldRuns(siblings: UiNode[]): Generator<UiNode | string> {
  const controls = siblings.length < LONG_RUN ? [] : siblings.map(plainControl);
  for (let start = 0; start < siblings.length; ) {
    const role = controls[start]?.role;
    let end = start + 1;
    while (role && controls[end]?.role === role) end++;
    const run = controls.slice(start, end) as UiNode[];
    if (run.length >= LONG_RUN && new Set(run.map(({ name }) => name)).size === run.length) yield runLine(run);
    else yield* siblings.slice(start, end);
    start = end;
  }
}
