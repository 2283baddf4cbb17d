/** Run an Action: asks for a verb's arguments one by one, and for whatever a refusal shows to be missing. */
import * as vscode from "vscode";
import type { CatalogEntry } from "../../protocol/catalog.ts";
import { CATALOG } from "../../protocol/catalog.ts?static";
import type { Result } from "../../protocol/result.ts";
import { explain } from "../../protocol/wording.ts";
import { announce, inert } from "../say.ts";
import type { Tools } from "./command.ts";
import { type Choice, pick, pickWindow } from "./pick.ts";

const BY_HAND: Record<string, string> = {
  click: "Click an element",
  type: "Put text in a field",
  set: "Set a checkbox, a slider, a list or a date",
  press: "Press keys",
  scroll: "Scroll, or bring an element into view",
  hover: "Rest the pointer on an element",
  drag: "Drag one element to another",
  act: "Run an element's own action",
  check: "Check that an element is there, or has a value",
};
const TARGET_HINT = 'Such as Save, button "OK" or menu:File > Open';
const HINTS: Record<string, string> = {
  target: TARGET_HINT,
  to: TARGET_HINT,
  keys: "Such as cmd+s or enter",
  action: "Such as focus, select, expand or increment",
};
const MODES: Choice<string>[] = [
  { label: "Add to its end", value: "append" },
  { label: "Replace all of its text", value: "replace" },
  { label: "Type at the caret", value: "keys" },
];
/** A line that offers an element ends its quoted name with a ref. */
const OFFERED_REF = /^\s*\w+(?: "(?:[^"\\]|\\.)*")? (e\d+)\b/;

/** Resolves to an empty string for an argument that is left out, and to undefined if the user gives up. */
async function askArgument({ name: verb, inputSchema }: CatalogEntry, name: string): Promise<string | undefined> {
  const required = inputSchema.required?.includes(name);
  const title = `${verb}: ${name}${required ? "" : " (optional)"}`;
  const choices = inputSchema.properties?.[name]?.enum?.map((value) => ({ label: value, value }));
  if (choices) return pick(title, required ? choices : [...choices, { label: "none", value: "" }]);
  const validateInput = (text: string): string | undefined =>
    required && (name === "text" ? text : text.trim()) === "" ? "This cannot be left empty." : undefined;
  return vscode.window.showInputBox({ title, placeHolder: HINTS[name], validateInput });
}

/** What to add to a refused call's arguments, if the user has a choice to make and makes it. */
async function askAmendment(
  { status, code, summary, data }: Result,
  args: Record<string, unknown>,
): Promise<object | undefined> {
  if (status !== "refused") return undefined;
  if (code === "needs-foreground" && !args.foreground) {
    const question = "Nothing was sent: this needs the real pointer or keyboard.";
    return (await vscode.window.showWarningMessage(question, "Use Them")) ? { foreground: true } : undefined;
  }
  const offered = (data?.lines ?? []).flatMap((line) => {
    const ref = OFFERED_REF.exec(line)?.[1];
    return ref ? [{ label: inert(line.trim()), value: { target: ref } }] : [];
  });
  // With two targets it is not known which of them the list is for.
  return offered.length > 0 && !args.to ? pick(inert(`${explain(summary)} Which one?`), offered) : undefined;
}

export async function runAction({ link }: Tools): Promise<void> {
  const address = await pickWindow("Run an Action", link);
  const verbs = CATALOG.filter(({ name }) => Object.hasOwn(BY_HAND, name));
  const choices = verbs.map((value) => ({ label: value.name, description: BY_HAND[value.name], value }));
  const verb = address && (await pick("Which action?", choices));
  if (!verb) return;
  const args: Record<string, unknown> = { ...address };
  for (const name of verb.positional.filter((each) => each !== "app")) {
    const given = await askArgument(verb, name);
    if (given === undefined) return;
    if (given) args[name] = given;
  }
  if (verb.inputSchema.properties?.mode) {
    args.mode = await pick("Where does the text go?", MODES);
    if (!args.mode) return;
  }
  for (;;) {
    const result = await link.call(verb.name, args);
    const amendment = await askAmendment(result, args);
    if (!amendment) return void announce(result);
    Object.assign(args, amendment);
  }
}
