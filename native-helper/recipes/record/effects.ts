/** What a step was seen to bring about, as conditions that did not hold before it and did afterwards. */

import { type UiNode, walk } from "../../../src/protocol/node.ts";
import { DIALOGS } from "../../../src/protocol/roles.ts";
import { formatSteps, parseTarget } from "../../../src/protocol/target.ts";
import { fold } from "../../../src/protocol/text.ts";
import type { Condition } from "../../../src/protocol/verbs.ts";
import { matchTarget } from "../../engine/locate/match.ts";
import type { AppSnapshot } from "../../engine/tree/app-snapshot.ts";
import type { Change } from "../../engine/tree/diff.ts";
import type { Refs } from "../../engine/tree/refs.ts";

const NODES = 400;
const TEXT_LENGTH = 200;

export interface Acted {
  before: AppSnapshot;
  after: AppSnapshot;
  effects: Change[];
  /** The element acted on, and its durable target. */
  node?: UiNode;
  target?: string;
}

function nodesOf({ trees }: AppSnapshot): UiNode[] {
  return trees.flatMap((tree) => [...tree.nodes()]);
}

function signature({ role, name }: UiNode): string {
  return `${role} ${name.length > TEXT_LENGTH ? "" : fold(name)}`;
}

function named({ role, name }: UiNode): string | undefined {
  return name && name.length <= TEXT_LENGTH ? formatSteps([{ role, name }]) : undefined;
}

function mayName({ kind, fields }: Change): boolean {
  return kind === "added" || fields.includes("name");
}

function newState({ node, fields }: Change): Condition["value"] {
  if (fields.includes("checked") && typeof node.checked === "boolean") return node.checked;
  if (fields.includes("selected") && node.selected && node.role === "tab") return true;
  const value = node.value ?? "";
  return fields.includes("value") && !node.password && value.length <= TEXT_LENGTH ? value : undefined;
}

function hasGone({ before, after, node, target }: Acted, refs: Refs): boolean {
  if (!node || !target || / #\d+$/.test(target)) return false;
  // Another page may have an element of that name somewhere that was not read.
  const address = ({ trees }: AppSnapshot): string => trees.map(({ window }) => window.url?.split("#")[0]).join("");
  if (address(before) !== address(after) || /^(?:menu|option)/.test(node.role)) return false;
  const parsed = parseTarget(target);
  return parsed.kind === "path" && after.trees.every((tree) => matchTarget(parsed, tree, refs).length === 0);
}

/** Most telling first. They hold text from the screen, so they stay in memory until `expectation` has chosen. */
export function conditionsOf(acted: Acted, refs: Refs): Condition[] {
  const { effects, node: own } = acted;
  if (acted.after.handles.length === 0) return [];
  const [before, after] = [nodesOf(acted.before), nodesOf(acted.after)];
  const known = new Set(effects.some(mayName) ? before.map(signature) : []);
  const appeared = effects
    .filter(mayName)
    .flatMap(({ kind, node }) => (kind === "added" ? [...walk(node)] : [node]))
    .filter((node) => !node.offscreen && !known.has(signature(node)))
    .slice(0, NODES)
    .flatMap((node) => named(node) ?? [])
    .map((target) => ({ target }));
  const states = effects.slice(0, NODES).flatMap((change) => {
    const value = change.kind === "changed" ? newState(change) : undefined;
    const target = change.node.key === own?.key ? acted.target : named(change.node);
    return value === undefined || !target ? [] : [{ target, value }];
  });
  const [had, has] = [before, after].map((nodes) => nodes.some(({ role }) => DIALOGS.has(role)));
  return [
    ...appeared,
    ...states,
    ...(had === has ? [] : [has ? { target: "dialog" } : { target: "dialog", absent: true }]),
    ...(hasGone(acted, refs) ? [{ target: acted.target, absent: true }] : []),
  ];
}
