/** Whether a control's own words say that it loses something, moves money or reaches other people. */

import { type UiNode, walk } from "../../../src/protocol/node.ts";
import { BUTTONS, PRESSABLE } from "../../../src/protocol/roles.ts";
import { fold } from "../../../src/protocol/text.ts";

/** What a destructive control does, which decides what its card shows. */
export type Harm = "loss" | "payment" | "message";

function words(...patterns: string[]): RegExp {
  return new RegExp(`(?<![\\p{L}\\p{N}])(?:${patterns.join("|")})(?![\\p{L}\\p{N}])`, "iu");
}

/** Up to two words between a verb and its object, as in "Leave this room". */
const GAP = "(?: [\\w'’-]+){0,2}";

const HARMS: Record<Harm, RegExp> = {
  payment: words(
    "pay|buy|purchase|donate|transfer|withdraw|refund|reimburse|charge|^void|^(?:go to |proceed to )?checkout(?: as| with|$)|check out$|^go pro|^ship",
    `(?:place|confirm|complete|submit|cancel)${GAP} (?:order|payment|booking|reservation|bid|plan)|(?:order|book|upgrade|subscribe) now`,
    `(?:cancel|end|start|renew|continue|change|confirm|resume|reinstate|pause)${GAP} (?:subscription|membership|trial)|(?:up|down)grade${GAP} (?:plan|to)|capture payment`,
    "^(?:upgrade|subscribe|renew|redeem|top up|add (?:funds|credits?|storage|seats)|capture|authori[sz]e|auto[- ]bill|bill|tip|pledge|sell|enter payment|apply (?:credit|payment))",
    "bezahlen|kaufen|payer|acheter|pagar|comprar|paga|оплатить|купить",
  ),
  message: words(
    "(?:re)?send|(?:un|re)?publish|deploy|(?:dis)?invite|^(?:re)?(?:post|tweet)(?: anyway| now| comment| reply| all)?$|force[- ]push",
    `make${GAP} public|go live|start live|merge${GAP} (?:pull request|request|PR|branch|commit|posts|accounts?)|(?:squash|rebase) and merge|confirm merge`,
    `^push(?: to| tags| all| \\(|$)|(?:commit|sync) (?:&|and) push|submit${GAP} (?:review|feedback|report|comment)|^report (?:user|post|abuse|spam|message|content)`,
    "^e-?mail (?:me|invoice|quote|receipt|client|customer)|^(?:video|voice|audio) call$|^(?:start|place) (?:a )?call|^(?:grant|promote to) \\w+|^add (?:collaborator|member|admin)",
    "^(?:share|forward|reply(?: all)?|comment|boost|reblog|retweet|(?:un)?follow(?: back)?|like|vote|report|flag|notify|announce|broadcast|call|dial|message|e-?mail|approve|reject|decline|submit for|request (?:changes|review|access|to \\w+))(?!\\p{L})",
    `^(?:create|add|open|leave|post|schedule)${GAP} (?:comment|reply|review|post|pull request|merge request|(?:public|shared?) link|link to share)$|^(?:rebase|squash)|^merge$`,
    "senden|absenden|envoyer|enviar|invia|verzenden|wyślij|отправить",
  ),
  loss: words(
    "delete|remove|erase|discard|destroy|wipe|purge|shred|uninstall|overwrite|revoke|deactivate|terminate|unsubscribe|truncate|expunge|deauthori[sz]e|(?:confirm|complete) (?:deletion|removal|cancellation|transfer|reset)|want to cancel",
    `(?:move${GAP} to|empty)(?: the)? (?:trash|bin|wastebasket|recycle bin)|^trash (?:all|selected|it|this)|^empty (?:the )?(?:folder|table|cart|spam|junk)`,
    "don['’]?t save|do not save|without saving|force (?:quit|close|stop)|^kill|^(?:un)?ban|^(?:block|suspend|kick) (?:user|account|domain|member)",
    `drop${GAP} (?:table|database|schema|column|index|collection|stash|view|role|user)s?|^drop$|clear${GAP} (?:history|data|documents|files|logs?|cache|chat|messages)`,
    `factory reset|reset${GAP} (?:all|everything|password|account|database|device|keys?|identity|PIN|statistics|2FA)|change${GAP} (?:password|owner(?:ship)?)|regenerate${GAP} (?:key|token|secret|code)s?|format (?:disk|drive|volume)|shut ?down|reboot`,
    `(?:leave|close|unlink|disable)${GAP} (?:account|room|group|team|organi[sz]ation|space|community|two-factor|2FA)|^revert`,
    "^(?:trash|prune|deduplicate|dissolve|disband|disconnect|unlink|unpair|forget|abandon|anonymi[sz]e|redact|suspend|kick|block|silence|demote|roll ?back|leave|archive (?:repository|project|account))",
    `^(?:reset|restore)${GAP} (?:defaults?|settings|backup|data|branch|repository|token)|^regenerate|^rotate${GAP} (?:key|secret|token)|^clear all$|^end${GAP} (?:meeting|conference|session|call)s?|^(?:log|sign) out (?:all|of all|other|every)`,
    "löschen|entfernen|verwerfen|supprimer|effacer|eliminar|borrar|excluir|apagar|elimina|verwijderen|usuń|удалить",
  ),
};
const UNSPACED: Record<Harm, RegExp> = {
  payment: /支付|购买|購入|결제/,
  message: /发送|發送|送信|보내기/,
  loss: /删除|刪除|削除|삭제/,
};

/** What comes before the verb says that it is not done here, as in "Undo delete" or "Show deleted". */
const NOT_AN_ORDER =
  /^(?:undo|un(?=-)|cancel(?= (?:delet|remov|send|transfer))|do(?: not|n['’]?t)(?! save)|never|show|hide|view|open|about|how to|why|learn|jump|filter|sort|search|insert(?=\/))\b/i;
/** What comes after it makes it a noun, as in "Purchase history". */
const AS_NOUN = new RegExp(
  [
    "^(?:purchase|transfer|refund|invite|deploy|pay|charge|checkout|e-?mail|message|call|comment|report) (?:history|reasons?|orders?|details|status|logs?|polic(?:y|ies)|list|summary|links?|keys?|date|period|methods?|number)$",
    "^(?!reset|restore)[\\w-]+ (?:settings|options|preferences|help|templates?|address(?:es)?|requests|notifications|type|count|format|size|name|style|title|body|list|mode)$",
    "^block (?:paragraph|quote|heading(?: \\d)?|preformatted|code)$",
    "^send (?:to back|backwards?|.*to clipboard)$",
  ].join("|"),
  "i",
);
/** It goes to the state of the view, or to a piece of a document that Undo brings back. */
const SLIGHT_OBJECT = new RegExp(
  `(?:remove|delete|discard)${GAP} (?:${[
    "filters?|sort(?:ing)?|search|highlight(?:ing|s)?|formatting|formats|date range|styles?|colou?rs?|indent|bullets?|numbering|outline|breakpoints?|traces|selection",
    "(?:page|line|row|column|manual) breaks?|decimal place|hyperlink|(?:trend|mean value) line|data labels?|(?:major|minor) grid|legend|axis|axes|error bars",
    "trailing \\w+|whitespace|(?:end|start) of \\w+|word|line|character|from (?:selection|favou?rites|compare|queue|sidebar|toolbar)",
  ].join("|")})$`,
  "i",
);
const ICON_HARMS: [RegExp, Harm][] = [
  [words("trash(?:can)?\\d?|wastebasket|delete|remove|erase|bin|🗑️?"), "loss"],
  [words("send|paper ?(?:air)?plane"), "message"],
];
/** On a switch, these say what the user wants to hear of later. */
const PREFERENCE = /^(?:notify|(?:e-?mail|message|call|send) me)\b/i;
/** Longer text is a sentence that mentions the word, and not the label of a control. */
const LABEL_LENGTH = 60;

/** The harm that a sentence or a label speaks of. */
export function harmIn(text: string): Harm | undefined {
  return (["loss", "payment", "message"] as const).find((harm) => HARMS[harm].test(text) || UNSPACED[harm].test(text));
}

/** The harm that a control with this label does. */
function harmOfLabel(written: string): Harm | undefined {
  const label = written.replace(/(?:\.\.\.|[…!.])$/, "").trim();
  if (NOT_AN_ORDER.test(label) || AS_NOUN.test(label) || SLIGHT_OBJECT.test(label)) return undefined;
  return harmIn(label);
}

function asWords(identifier: string): string {
  return identifier.replace(/[_./#-]|(?<=[a-z])(?=[A-Z])/g, " ").trim();
}

function hasWords({ name }: UiNode): boolean {
  return /\p{L}/u.test(name);
}

/** The words on a button whose name comes from elsewhere, such as a label or `aria-label`. */
function wordsOn(node: UiNode): string {
  if (!BUTTONS.has(node.role) || node.actions?.includes("files")) return "";
  const texts = node.children.flatMap(({ role, name }) => (role === "text" ? name : []));
  return [node.value ?? "", ...texts].join(" ").trim();
}

/** A control's name, or the words on it if only those tell of harm. With only an icon, whatever the app says of both. */
export function labelOf(node: UiNode): string {
  if (hasWords(node)) {
    const shown = wordsOn(node);
    const isApart = shown !== "" && !fold(node.name).includes(fold(shown));
    return isApart && !harmOfLabel(node.name) && harmOfLabel(shown) ? shown : node.name;
  }
  const texts = node.clickable ? node.children.filter(({ role }) => role === "text") : [];
  const parts = BUTTONS.has(node.role) ? [...walk(node)].slice(0, 5) : [node, ...texts];
  const said = parts.flatMap(({ name, description, identifier, icon }) => [
    name,
    description,
    asWords(identifier ?? ""),
    asWords(icon ?? ""),
  ]);
  return said.filter(Boolean).join(" ");
}

/** The harm that pressing this control does, judged by its own label. */
export function harmOf(node: UiNode): Harm | undefined {
  if (!PRESSABLE.has(node.role) && !node.clickable) return undefined;
  // Taking a chip away only edits a choice.
  if (node.removesChip !== undefined) return undefined;
  const label = labelOf(node);
  if (node.role === "switch" && PREFERENCE.test(label)) return undefined;
  const isIcon = node.clickable === true && !hasWords(node) && (node.icon !== undefined || node.children.length === 0);
  // A link or an item of this name leads to the folder. A button is named after its icon.
  if (/^(?:trash|bin)$/i.test(label)) return node.role === "button" || isIcon ? "loss" : undefined;
  if (label.length > LABEL_LENGTH && !isIcon && (node.role === "link" || !BUTTONS.has(node.role))) return undefined;
  return harmOfLabel(label) ?? (hasWords(node) ? undefined : ICON_HARMS.find(([pattern]) => pattern.test(label))?.[1]);
}

export function looksDestructive(node: UiNode): boolean {
  return harmOf(node) !== undefined;
}

const WARNING = words(
  "cannot be undone|can['’]t be undone|permanent(?:ly)?|irreversibl[ey]|will be lost|already exists",
);

export function warnsOfHarm(text: string): boolean {
  return harmIn(text) !== undefined || WARNING.test(text);
}

/** A question that takes its meaning from the text around it. */
export const BARE_QUESTION = words("are you sure|(?:continue|proceed)(?= ?\\?)");
/** A reader's question, as in a page of help. No button answers it. */
export const READERS_QUESTION = words("(?:how|why|when|where|can|should) (?:\\w+ )?I|how to|what (?:happens|if)");
/** The name of a field whose text Enter sends to other people. */
export const COMPOSER = words("message|reply|chat|comment|compose|tweet|post|imessage|sms|nachricht|mensaje");
