/** Edits one entry of a JSON file by splicing, since a formatter would also touch the lines around it. */
import { isDeepStrictEqual } from "node:util";
import { createScanner, getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { type Entry, type Fields, syntaxError } from "./entry.ts";

function parse(text: string): Node | undefined {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (!error) return root;
  const words = printParseErrorCode(error.error).replace(/\B[A-Z]/g, " $&");
  throw syntaxError(`it is not JSON (${words.toLowerCase()})`, text, error.offset);
}

function objectAt(text: string, node: Node, what: string): Node {
  if (node.type !== "object") throw syntaxError(`${what} is not an object`, text, node.offset);
  return node;
}

function written(text: string, value: unknown, depth: number): { margin: string; json: string } {
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const margin = (text.includes("\r\n") ? "\r\n" : "\n") + unit.repeat(depth);
  return { margin, json: JSON.stringify(value, null, unit).replaceAll("\n", margin) };
}

/** A new member goes first, where no comment or trailing comma of another has to move. */
function insert(text: string, object: Node, depth: number, key: string, value: unknown): string {
  const { margin, json } = written(text, value, depth);
  const at = object.offset + 1;
  const after = object.children?.length ? "," : text[at] === "}" ? written(text, 0, depth - 1).margin : "";
  return `${text.slice(0, at)}${margin}${JSON.stringify(key)}: ${json}${after}${text.slice(at)}`;
}

/** Where the comma after a node is, if the next token is one. */
function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(node.offset + node.length);
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

function cut(text: string, from: number, to: number): string {
  return text.slice(0, from) + text.slice(to);
}

function remove(text: string, member: Node): string {
  const siblings = member.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(member) - 1];
  const end = member.offset + member.length;
  const own = commaAfter(text, member);
  let rest = own === undefined ? text : cut(text, own, own + 1);
  // Its line break goes with it only if nothing follows on its line, which a `//` comment above would swallow.
  const blank = text.slice(0, member.offset).trimEnd().length;
  const underComment = /\/\/[^\n]*$/.test(text.slice(text.lastIndexOf("\n", blank - 1) + 1, blank));
  rest = cut(rest, underComment && !/^[ \t]*\r?\n/.test(rest.slice(end)) ? member.offset : blank, end);
  const before = own === undefined && previous ? commaAfter(text, previous) : undefined;
  return before === undefined ? rest : cut(rest, before, before + 1);
}

/** Of a key that is written twice, clients read the last. */
function memberOf(object: Node, key: string): Node | undefined {
  return object.children?.findLast(({ children }) => children?.[0]?.value === key)?.children?.[1];
}

function plain(node: Node): unknown {
  return JSON.parse(JSON.stringify(getNodeValue(node)));
}

function replace(text: string, node: Node, depth: number, value: unknown): string {
  return text.slice(0, node.offset) + written(text, value, depth).json + text.slice(node.offset + node.length);
}

/** The text with `section.name` given these fields, keeping any others that the user added, or without it. */
export function withJsonEntry(text: string, section: string, name: string, fields: Fields | undefined): string {
  const again = (edited: string): string => withJsonEntry(edited, section, name, fields);
  const root = parse(text);
  if (!root) return fields ? again(`${text}${text === "" || text.endsWith("\n") ? "" : "\n"}{}\n`) : text;
  const servers = memberOf(objectAt(text, root, "the file"), section);
  if (!servers) return fields ? insert(text, root, 1, section, { [name]: fields({}) }) : text;
  const entry = memberOf(objectAt(text, servers, section), name);
  if (!entry) return fields ? insert(text, servers, 2, name, fields({})) : text;
  if (!fields) return again(remove(text, entry.parent as Node));
  if (entry.type !== "object") return replace(text, entry, 2, fields({}));
  // One field at a time, which keeps the comments between them.
  for (const [key, value] of Object.entries(fields(plain(entry) as Entry))) {
    const old = memberOf(entry, key);
    if (value === undefined) {
      if (old) return again(remove(text, old.parent as Node));
      continue;
    }
    if (!old) return again(insert(text, entry, 3, key, value));
    if (!isDeepStrictEqual(plain(old), value)) return again(replace(text, old, 3, value));
  }
  return text;
}
