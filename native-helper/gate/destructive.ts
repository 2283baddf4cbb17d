import { type Chord, formatKeys } from "../../src/protocol/keys.ts";
import { type UiNode, walk } from "../../src/protocol/node.ts";
import { clip, quote } from "../../src/protocol/text.ts";
import type { Input } from "../drivers/driver.ts";

function words(...patterns: string[]): RegExp {
  return new RegExp(`(?<![\\p{L}\\p{N}])(?:${patterns.join("|")})(?![\\p{L}\\p{N}])`, "iu");
}

const HARM = words(
  "delete|remove|erase|discard|destroy|wipe|purge|shred|uninstall|overwrite|revoke|deactivate|terminate|unsubscribe",
  "(?:move to|empty)(?: the)? (?:trash|bin|wastebasket)|don['’]?t save|do not save|without saving|force (?:quit|push)",
  "clear (?:all )?(?:history|data|browsing data)|factory reset|reset all|format (?:disk|drive|volume)|shut ?down|reboot",
  "send|pay|buy|purchase|donate|transfer|withdraw|publish|deploy|place (?:\\w+ )?order|(?:order|book) now|^post$|^tweet$",
  "(?:confirm|complete|submit|cancel|close) (?:my |your )?(?:order|payment|booking|subscription|account)",
  "löschen|entfernen|verwerfen|senden|absenden|bezahlen|kaufen|supprimer|effacer|envoyer|payer|acheter",
  "eliminar|borrar|enviar|pagar|comprar|excluir|apagar|elimina|invia|paga|verwijderen|verzenden|usuń|wyślij",
  "удалить|отправить|оплатить|купить",
);
const HARM_UNSPACED = /删除|刪除|发送|發送|支付|购买|削除|送信|購入|삭제|보내기|결제/;
const WARNING = words("cannot be undone|can['’]t be undone|permanently|irreversibl[ey]|will be lost|already exists");
const AGREES = /^(?:ok|yes|confirm|continue|proceed|replace|ja|oui|sí)\b/i;
/** A question that takes its meaning from the text around it. */
const SURE = words("are you sure|(?:continue|proceed)(?= ?\\?)");
/** A reader's question, as in a page of help. No button answers it. */
const INQUIRY = words("(?:how|why|when|where|can|should) (?:\\w+ )?I|how to|what (?:happens|if)");
const COMPOSER = words("message|reply|chat|comment|compose|tweet|post|imessage|sms|nachricht|mensaje");
const PRESSABLE = new Set(["button", "link", "menuitem", "generic", "image", "img", "text", "option"]);
const FIELDS = new Set(["textbox", "searchbox", "combobox", "spinbutton", "terminal"]);
const STEPS = new Set(["up", "down", "left", "right", "home", "end"]);
/** Longer text is a sentence that mentions the word, not the label of a control. */
const LABEL_LENGTH = 60;
/** How many elements may lie between a question and its button, such as a list of what would be lost. */
const QUESTION_REACH = 60;

export interface Hazard {
  /** Completes "wants to …". */
  action: string;
  /** What a yes for the session covers, within one app. */
  control: string;
  detail?: string;
}

function harmful(text: string): boolean {
  return HARM.test(text) || HARM_UNSPACED.test(text);
}

function labelOf(node: UiNode): string {
  // An icon button may say what it does only in its tooltip or id.
  if (/\p{L}/u.test(node.name)) return node.name;
  return `${node.description ?? ""} ${node.identifier?.replace(/[_-]|(?=[A-Z][a-z])/g, " ") ?? ""}`.trim();
}

/** Whether pressing this control, judged by its own label, could lose something or reach other people. */
export function looksDestructive(node: UiNode): boolean {
  const label = labelOf(node);
  const control = node.role === "button" || node.role === "menuitem";
  return PRESSABLE.has(node.role) && (control || label.length <= LABEL_LENGTH) && harmful(label);
}

function textIn(node: UiNode): string {
  const parts = [...walk(node)].filter((each) => each.role !== "button" && each.name).map(({ name }) => name);
  return clip(parts.slice(0, 20).join(" "), 600);
}

function warns(text: string): boolean {
  return harmful(text) || WARNING.test(text);
}

/** What a button outside any dialog answers: the last question before it, if that is about something harmful. */
function questionBefore(button: UiNode, root: UiNode): string {
  const nodes = [...walk(root)];
  const at = Math.max(0, nodes.indexOf(button));
  // A link or a bold name splits a sentence into several elements. Any other element stands by itself.
  const sentences = nodes
    .slice(Math.max(1, at - QUESTION_REACH), at)
    .map(({ role, name }) => (role === "text" || role === "link" ? name : `\n${role === "heading" ? name : ""}\n`))
    .join(" ")
    .split(/\n|(?<=[.!?]) |(?<=[。？])/)
    .map((sentence) => sentence.trim())
    .filter(Boolean);
  const last = sentences.findLastIndex((sentence) => /[?？]$/.test(sentence));
  const question = sentences[last];
  if (question === undefined || INQUIRY.test(question)) return "";
  const around = sentences.slice(Math.max(0, last - 2), last + 3).join(" ");
  if (warns(question)) return clip(sentences.slice(last).join(" "), 600);
  return SURE.test(question) && warns(around) ? clip(around, 600) : "";
}

/** The warning that a button agrees to, if any. */
function warningFor(button: UiNode, dialog: UiNode | undefined, root: UiNode): string {
  if (!AGREES.test(button.name)) return "";
  if (!dialog || [...walk(dialog)].length >= 30) return questionBefore(button, dialog ?? root);
  const text = textIn(dialog);
  return warns(text) ? text : "";
}

/** `line` is the element and then its ancestors, nearest first. */
function pressHazard(line: UiNode[]): Hazard | undefined {
  const button = line.slice(0, 3).find(({ role }) => role === "button" || role === "menuitem" || role === "link");
  const node = [button, line[0]].find((each) => each && looksDestructive(each)) ?? button;
  if (!node) return undefined;
  const control = `${node.role} ${quote(labelOf(node))}`;
  const dialog = line.find(({ role }) => role === "dialog" || role === "alertdialog" || role === "alert");
  if (looksDestructive(node)) {
    const item = line.find(({ role }) => role === "row" || role === "listitem") ?? dialog;
    const draft = [...walk(line[1] ?? node)].find((each) => each.editable && each.value)?.value;
    return { action: `press ${control}`, control, detail: item ? textIn(item) : draft && clip(draft, 2_000) };
  }
  const question = warningFor(node, dialog, line.at(-1) ?? node);
  if (!question) return undefined;
  return {
    action: `answer a warning with ${control}`,
    control: `${control} ${question.replace(/\d+/g, "")}`,
    detail: question,
  };
}

function enterHazard(line: UiNode[], text: string | undefined): Hazard | undefined {
  const [node] = line;
  if (!node) return undefined;
  if (PRESSABLE.has(node.role) && !node.editable) return pressHazard(line);
  const label = node.name || node.description || "";
  const detail = node.password ? undefined : clip(text ?? node.value ?? "", 2_000);
  const control = `enter in ${node.role} ${quote(label)}`;
  if (node.editable && node.role !== "searchbox" && COMPOSER.test(`${label} ${node.description ?? ""}`)) {
    return { action: `send what is in ${quote(label)}`, control, detail };
  }
  // Enter presses the default button, or in a form or a small group its submit button.
  const form = line.find(({ role }) => role === "form" || role === "dialog" || role === "alertdialog") ?? line[1];
  const around = form ? [...walk(form)] : [];
  const buttons = around.filter(({ role }) => role === "button");
  const chosen = buttons.find((button) => button.default);
  const near = node.editable && node.role !== "searchbox" && (around.length < 30 || form?.role === "form");
  const candidates = chosen ? [chosen] : near || node === form ? buttons : [];
  const hazard = candidates.map((button) => pressHazard([button, ...line])).find(Boolean);
  return hazard && { ...hazard, action: `press Enter, which may ${hazard.action}`, detail: detail || hazard.detail };
}

function chordHazard(chords: Chord[], index: number, line: UiNode[]): Hazard | undefined {
  const { key, modifiers } = chords[index] as Chord;
  const [node] = line;
  const keys = formatKeys(chords.slice(index, index + 1));
  const inField = node !== undefined && (node.editable || FIELDS.has(node.role));
  // After Tab the focus is on something that nobody has looked at, so any control in the window may be pressed.
  const moved = chords.slice(0, index).some((earlier) => earlier.key === "tab");
  if (moved && (key === "enter" || key === "space")) {
    const risky = [...walk(line.at(-1) ?? { key: "", role: "", name: "", children: [] })].find(looksDestructive);
    const action = `press ${formatKeys(chords)}, which may reach ${risky?.role} ${quote(risky?.name ?? "")}`;
    return risky && { action, control: formatKeys(chords) };
  }
  // So it is after an arrow key in a menu.
  const stepped = !inField && chords.slice(0, index).some((earlier) => STEPS.has(earlier.key));
  const menu = stepped ? line.findLast(({ role }) => role === "menu" || role === "menubar") : undefined;
  const item = menu && (key === "enter" || key === "space") ? [...walk(menu)].find(looksDestructive) : undefined;
  if (item) {
    const control = `${item.role} ${quote(item.name)}`;
    return { action: `press ${formatKeys(chords)}, which may reach ${control}`, control };
  }
  if (key === "enter") return modifiers.includes("shift") && inField ? undefined : enterHazard(line, undefined);
  if (key === "space" && !inField) return pressHazard(line);
  const deletes = key === "delete" || (key === "backspace" && modifiers.length > 0);
  return deletes && (moved || !inField) ? { action: `press ${keys}, which deletes`, control: keys } : undefined;
}

/**
 * Decides whether input needs the user's confirmation. `line` is the element that the input goes to (the one under
 * the point, or the one with focus), then its ancestors, nearest first. `text` is what the field will hold by then.
 */
export function classify(input: Input, line: UiNode[], text?: string): Hazard | undefined {
  switch (input.kind) {
    case "click":
      return input.button === "right" ? undefined : pressHazard(line);
    case "act":
      if (input.action === "focus") return undefined;
      if (harmful(input.action.replace(/[._-]/g, " "))) {
        return { action: `run the action ${quote(input.action)} on ${quote(input.node.name)}`, control: input.action };
      }
      return input.node.editable ? enterHazard(line, text) : pressHazard(line);
    // A page's chooser is opened by pressing the control, whatever else that does.
    case "files":
      return input.node.actions?.includes("files") ? undefined : pressHazard(line);
    // "Bank transfer" is a choice, where "Delete all" is an order.
    case "choose":
      return /^(?:delete|remove|erase|discard)\b/i.test(input.option.name)
        ? pressHazard([input.option, ...line])
        : undefined;
    case "submit":
      return enterHazard(line, text);
    case "press":
      return input.chords.map((_, index) => chordHazard(input.chords, index, line)).find(Boolean);
    case "type":
      return !line[0]?.editable && input.text.includes(" ") ? pressHazard(line) : undefined;
    case "drag": {
      const bin = input.to.node?.name ?? "";
      if (/^(?:trash|bin|recycle bin|wastebasket)$/i.test(bin))
        return { action: `drag something to ${quote(bin)}`, control: bin };
      // A drag that ends where it began is a click.
      return input.from.node && input.from.node.key === input.to.node?.key ? pressHazard(line) : undefined;
    }
    default:
      return undefined;
  }
}
