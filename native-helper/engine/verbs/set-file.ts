/** `set` on a file dialog: gives it a path as a person would, and confirms. */

import { existsSync, statSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { Problem } from "../../../src/protocol/errors.ts";
import { parseKeys } from "../../../src/protocol/keys.ts";
import { type UiNode, walk } from "../../../src/protocol/node.ts";
import { LOOK_FIRST, type Outcome } from "../../../src/protocol/result.ts";
import { DIALOGS } from "../../../src/protocol/roles.ts";
import { mention, quote } from "../../../src/protocol/text.ts";
import type { Args } from "../../../src/protocol/verbs.ts";
import { soon } from "../../drivers/common/soon.ts";
import type { Input } from "../../drivers/driver.ts";
import { isOpening } from "../action/noise/changes.ts";
import { input, onTheWay, type Plan, type Step, type StepResult, type Steps } from "../action/plan.ts";
import { plainClick } from "../action/planners/click.ts";
import { isDone, planTyping } from "../action/planners/typing.ts";
import type { Postcondition } from "../action/postconditions.ts";
import { outcomeOf } from "../action/report.ts";
import type { AdmittedWindow } from "../apps/windows.ts";
import type { CallContext } from "../context.ts";
import type { ResolvedElement, ResolvedTarget } from "../locate/resolve.ts";
import { isTreeless } from "../pixels/ocr/drawn.ts";
import { type DrawnField, findDrawnField } from "../pixels/ocr/fields.ts";
import { addDrawnNodes } from "../pixels/ocr/nodes.ts";
import { PATIENCE_MS, WINDOW_POLL_MS } from "../timing.ts";
import { type AppSnapshot, findByKey } from "../tree/app-snapshot.ts";
import { label } from "../tree/lines.ts";
import { readApp } from "../tree/read.ts";
import { pathToChoose } from "./paths.ts";
import { typeInto } from "./type-drawn.ts";

/** The label of the field that takes a file's name, or its whole path. */
const NAME_LABEL = /^(file ?)?name:?$|^(location|selection|directory|folder( name)?):?$/i;
const QT_NAME = "File name:";
const FILE_LABEL = /^(file ?name|files? of type|selection:$)/i;
/** A dialog may not say that it chooses files, but it has several of these places, columns and buttons. */
const BROWSER_PART =
  /^(places|recent(ly used)?|home|desktop|file system|other locations|size|modified|up|parent (directory|folder)|(create|new|create new) (directory|folder)|show hidden files)$/i;
const CHOOSER_ID = /^(file-chooser|(open|save)-panel)$/;
const ACCEPTS = /^(open|save|select|choose|export|import|upload|attach|insert|add|ok)\b/i;
/** What the panels of macOS, and the name field of the one that saves, call themselves. */
const [MAC_PANEL, MAC_NAME] = [/^(open|save)-panel$/, "saveAsNameTextField"];

export function isFileDialogCall({ node, tree }: ResolvedElement, value: unknown): boolean {
  const isDialog = node === tree.root || DIALOGS.has(node.role);
  return isDialog && !tree.driver.capabilities.freeformControls && /^~?\//.test(String(value));
}

function fieldsIn(dialog: UiNode): UiNode[] {
  return [...walk(dialog)].filter(
    ({ editable, readonly, disabled, offscreen, multiline, password, role }) =>
      editable && !readonly && !disabled && !offscreen && !multiline && !password && role !== "spinbutton",
  );
}

/** Enter in any other dialog with a field would do whatever that dialog is for. */
function choosesFiles(dialog: UiNode): boolean {
  const nodes = [...walk(dialog)];
  if (nodes.some(({ identifier = "", name }) => CHOOSER_ID.test(identifier) || FILE_LABEL.test(name))) return true;
  return new Set(nodes.map(({ name }) => name).filter((name) => BROWSER_PART.test(name))).size >= 3;
}

function isFolder(path = ""): boolean {
  return path.startsWith("/") && existsSync(`${path}/`);
}

/** A dialog of an app's own making may have one field for the folder and one for the name, which takes no path. */
function folderField(dialog: UiNode): UiNode | undefined {
  const fields = fieldsIn(dialog);
  if (fields.length < 2 || fields.some(({ name }) => NAME_LABEL.test(name))) return undefined;
  return fields.find(({ value }) => isFolder(value));
}

/** What an app adds to GTK's dialog, such as a field for a pattern, comes after the list of files. */
function withoutAppsFields(dialog: UiNode): Set<UiNode> {
  const nodes = [...walk(dialog)];
  const isGtk = nodes.some(({ identifier, name }) => identifier === "file-chooser" || name === "Places");
  const files = isGtk ? nodes.findLastIndex(({ role }) => role === "table") : -1;
  return new Set(nodes.filter(({ name }, at) => files < 0 || at < files || NAME_LABEL.test(name)));
}

function writtenAt(path: string): number | undefined {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs;
}

type Finder = (dialog: ResolvedElement) => Promise<DrawnField | undefined> | DrawnField | undefined;

class FileDialog {
  readonly #admitted: AdmittedWindow;
  readonly #args: Args<"set">;
  readonly #context: CallContext;
  readonly #first: ResolvedElement;

  constructor(admitted: AdmittedWindow, args: Args<"set">, first: ResolvedElement, context: CallContext) {
    this.#admitted = admitted;
    this.#args = args;
    this.#first = first;
    this.#context = context;
  }

  /** The dialog as it is now. */
  async read(after?: AppSnapshot): Promise<ResolvedElement> {
    const { node, snapshot: before } = this.#first;
    const snapshot = await readApp(this.#admitted, { after: after ?? before }, this.#context);
    const now = findByKey(snapshot, node.key);
    if (!now) throw new Problem("stale", `${label(node)} has closed`, { next: "Take a snapshot." });
    if (isTreeless(now.tree)) await addDrawnNodes(now.tree, this.#context, true);
    return { ...now, snapshot };
  }

  #locator(find: Finder): (after?: AppSnapshot) => Promise<DrawnField> {
    return async (after) => {
      const found = await find(await this.read(after));
      if (found) return found;
      throw new Problem("not-found", `${label(this.#first.node)} shows no field for a path`, {
        next: "Take a snapshot.",
      });
    };
  }

  /** One input to a part of the dialog. */
  step(find: Finder, plan: (found: DrawnField) => Plan, last = false): Generator<Step, StepResult, unknown> {
    const args = last ? this.#args : onTheWay(this.#args);
    return input(args, { locate: this.#locator(find), plan, others: () => [this.#first] });
  }

  /** `shortened` is what the dialog may put in the field for that text. */
  async *type(find: Finder, text: string, shortened?: string): AsyncGenerator<Step, StepResult, unknown> {
    const locate = this.#locator(find);
    const plan = (found: DrawnField): Plan => {
      const typing = { ...planTyping(found, text, "replace", this.#context.refs), secret: false };
      if (isDone(typing)) return { ...typing, input: undefined };
      const {
        postcondition: whole,
        found: { node },
      } = typing;
      if (!shortened || !whole || !node) return typing;
      const holds = (snapshot: AppSnapshot): boolean | undefined =>
        findByKey(snapshot, node.key)?.node.value === shortened || whole.holds(snapshot);
      return { ...typing, postcondition: { ...whole, holds } };
    };
    return yield* typeInto(
      this.#admitted,
      onTheWay(this.#args),
      { first: await locate(), locate, plan },
      false,
      this.#context,
    );
  }

  /** Enter in a field that holds a folder. */
  go(find: Finder): Generator<Step, StepResult, unknown> {
    return this.step(find, (found) => ({ found, input: { kind: "submit", node: found.node }, summary: "went there" }));
  }

  send(what: (dialog: ResolvedTarget) => Input, summary: string): Generator<Step, StepResult, unknown> {
    return this.step(
      (dialog) => dialog,
      (found) => ({ found, input: what(found), summary }),
    );
  }

  /** Undefined while the dialog shows none, as GTK's does for opening. */
  async nameField(dialog: ResolvedElement): Promise<DrawnField | undefined> {
    const folder = folderField(dialog.node);
    const own = withoutAppsFields(dialog.node);
    const fields = fieldsIn(dialog.node).filter(
      (field) => field !== folder && own.has(field) && !/search/i.test(field.name + (field.description ?? "")),
    );
    const node =
      fields.find(({ name, identifier }) => NAME_LABEL.test(name) || identifier === MAC_NAME) ??
      fields.find(({ focused }) => focused) ??
      fields[0];
    if (node) return { ...dialog, node };
    const labels = [...walk(dialog.node)].filter(({ fromPixels, name }) => fromPixels && NAME_LABEL.test(name));
    // Tk has "Directory:" above "File name:", and a list's column may be headed "Name".
    for (const drawn of labels.sort((a, b) => Number(/name:$/i.test(b.name)) - Number(/name:$/i.test(a.name)))) {
      const field = await findDrawnField({ ...dialog, node: drawn }, this.#context);
      if (field) return field;
    }
    return undefined;
  }
}

function pressing(keys: string): () => Input {
  return () => ({ kind: "press", chords: parseKeys(keys) });
}

type Part = () => Generator<Step, StepResult, unknown> | AsyncGenerator<Step, StepResult, unknown>;

/** Ends with the first that is not verified. */
async function* inTurn(parts: Part[]): AsyncGenerator<Step, Outcome, unknown> {
  let outcome: Outcome | undefined;
  for (const part of parts) {
    ({ outcome } = yield* part());
    if (outcome.status !== "verified") break;
  }
  return outcome as Outcome;
}

/** A panel of macOS takes a path only in its "Go to Folder" sheet, and a new file's name in a field of its own. */
async function* fillMacPanel(dialog: FileDialog, panel: UiNode, path: string): AsyncGenerator<Step, Outcome, unknown> {
  const saving = panel.identifier === "save-panel";
  const inSheet = (now: ResolvedElement): ResolvedTarget | undefined => {
    const sheet = [...walk(now.node)].findLast((each) => each !== now.node && DIALOGS.has(each.role));
    const [node] = sheet ? fieldsIn(sheet) : [];
    return node && { ...now, node };
  };
  const steps = [
    () => dialog.send(pressing("cmd+shift+g"), "asked for Go to Folder"),
    () => dialog.type(inSheet, saving ? dirname(path) : path),
    () => dialog.go(inSheet),
    ...(saving ? [() => dialog.type((now) => dialog.nameField(now), basename(path))] : []),
  ];
  return yield* inTurn(steps);
}

async function* fillFolderAndName(
  dialog: FileDialog,
  folder: UiNode,
  path: string,
): AsyncGenerator<Step, Outcome, unknown> {
  const inFolder: Finder = (now) => {
    const node = now.tree.get(folder.key);
    return node && { ...now, node };
  };
  const there = resolve(folder.value ?? "") === dirname(path);
  const going = [() => dialog.type(inFolder, dirname(path)), () => dialog.go(inFolder)];
  return yield* inTurn([...(there ? [] : going), () => dialog.type((now) => dialog.nameField(now), basename(path))]);
}

/**
 * While its field lacks the focus, Qt's dialog adds a typed file to the selection, shows the selection's names in the
 * field, and accepts the selection whatever the field holds. Two slashes, the start of a network path, clear it.
 */
function fillUnfocused(dialog: FileDialog, path: string): AsyncGenerator<Step, Outcome, unknown> {
  const inField: Finder = (now) => dialog.nameField(now);
  return inTurn([() => dialog.type(inField, "//"), () => dialog.type(inField, path, basename(path))]);
}

async function* fill(dialog: FileDialog, now: ResolvedElement, path: string): AsyncGenerator<Step, Outcome, unknown> {
  if (MAC_PANEL.test(now.node.identifier ?? "")) return yield* fillMacPanel(dialog, now.node, path);
  const folder = folderField(now.node);
  if (folder) return yield* fillFolderAndName(dialog, folder, path);
  const field = await dialog.nameField(now);
  if (field?.node?.name === QT_NAME && field.node.editable && !(field.node.focused && now.tree.window.active))
    return yield* fillUnfocused(dialog, path);
  if (!field) {
    const node = [...walk(now.node)].find(({ actions }) => actions?.includes("show_location"));
    const summary = "asked for the location field";
    const { outcome } = yield* node
      ? dialog.step(
          (again) => ({ ...again, node: again.tree.get(node.key) ?? node }),
          (found) => ({ found, input: { kind: "act", node: found.node as UiNode, action: "show_location" }, summary }),
        )
      : dialog.send(pressing("ctrl+l"), summary);
    if (outcome.status !== "verified") return outcome;
  }
  return (yield* dialog.type((again) => dialog.nameField(again), path)).outcome;
}

function acceptButtons(dialog: UiNode): UiNode[] {
  const buttons = [...walk(dialog)].filter(({ role, offscreen }) => role === "button" && !offscreen);
  // An app may name the button after its own verb, as in "Extract".
  const [cancel, last] = buttons.slice(-2);
  const named = buttons.filter(({ name }) => ACCEPTS.test(name));
  return named.length === 0 && last && cancel?.name === "Cancel" && !/^help$/i.test(last.name) ? [last] : named;
}

/** GTK looks at a typed path a moment later. Until then its button is disabled, and Enter does nothing. */
async function untilAccepting(dialog: FileDialog, { call }: CallContext): Promise<void> {
  const accepts = async (): Promise<boolean> =>
    !acceptButtons((await dialog.read()).node).some(({ disabled }) => disabled);
  await soon(accepts, PATIENCE_MS, call, WINDOW_POLL_MS);
}

/** The button that accepts, which takes a press in the background, or else the field for Enter. */
async function confirmer(dialog: FileDialog, now: ResolvedElement): Promise<DrawnField | undefined> {
  const named = acceptButtons(now.node).filter(({ name }) => !name.includes(" "));
  const node = named.find((each) => each.default) ?? (named.length === 1 ? named[0] : undefined);
  if (node) return { ...now, node };
  return isTreeless(now.tree) ? { ...now, node: undefined } : dialog.nameField(now);
}

export async function* chooseFile(
  admitted: AdmittedWindow,
  args: Args<"set">,
  first: ResolvedElement,
  context: CallContext,
): Steps {
  const path = pathToChoose(String(args.value), context.access);
  const dialog = new FileDialog(admitted, args, first, context);
  const now = isTreeless(first.tree) ? await dialog.read() : first;
  if (!choosesFiles(now.node))
    throw new Problem("unsupported", `${label(first.node)} is not a file dialog`, { next: "Type into its field." });
  const written = writtenAt(path);
  const filled = yield* fill(dialog, now, path);
  // A drawn field shows only the end of a long path.
  const unread = filled.status === "unverified" && isTreeless(now.tree) && filled.summary.startsWith("typed");
  if (filled.status !== "verified" && !unread) return { ...filled, next: `No file was chosen. ${LOOK_FIRST}` };
  if (!isTreeless(now.tree)) await untilAccepting(dialog, context);
  const summary = `chose ${quote(path)} in ${label(first.node)}`;
  const postcondition: Postcondition = {
    holds: (snapshot) => !findByKey(snapshot, first.node.key),
    instead: () => "the dialog is still open",
    slow: true,
  };
  const { outcome, observed } = yield* dialog.step(
    (again) => confirmer(dialog, again),
    (found) => {
      const press = found.node?.role === "button" ? plainClick(found).input : undefined;
      return { found, input: press ?? { kind: "submit", node: found.node }, summary, postcondition };
    },
    true,
  );
  const unsure = (code: "still-running" | "unreadable", why: string): Outcome =>
    outcomeOf({ status: "unverified", code, why }, `${summary} in ${mention(admitted.app.name)}`, {
      changes: outcome.changes,
    });
  if (outcome.code === "mismatch" && observed?.changes.some(isOpening))
    return unsure("still-running", "the app has something to say or ask first");
  const doubted = outcome.status === "verified" && unread && !args.expect && writtenAt(path) === written;
  return doubted ? unsure("unreadable", "the path could not be read back before the dialog closed") : outcome;
}
