/** Edits one table of a TOML file by splicing, which keeps every comment outside it. */
import { isDeepStrictEqual } from "node:util";
import { parse, stringify, TomlError } from "smol-toml";
import { type Entry, type Fields, syntaxError } from "./entry.ts";

type Table = Record<string, Record<string, Entry> | undefined>;

function read(text: string): Table {
  try {
    return structuredClone(parse(text, { integersAsBigInt: "asNeeded" })) as Table;
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const what = error.message.split("\n")[0]?.replace("Invalid TOML document: ", "");
    const lineStart = text.split(/(?<=\n)/, error.line - 1).join("").length;
    throw syntaxError(`it is not TOML (${what})`, text, lineStart + error.column - 1);
  }
}

/** Strings, comments, brackets and line ends. */
const TOKENS = /"""(?:\\.|[^\\])*?"{3,5}|'''.*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|#[^\n]*|[[\]{}\n]/gs;

/** Lines, each with the following ones that its value runs on into, so that none inside a value passes for a heading. */
function statements(text: string): string[] {
  const found: string[] = [];
  let [start, depth] = [0, 0];
  for (const { 0: token, index } of text.matchAll(TOKENS)) {
    if (token === "[" || token === "{") depth++;
    else if (token === "]" || token === "}") depth--;
    else if (token === "\n" && depth === 0) {
      found.push(text.slice(start, index + 1));
      start = index + 1;
    }
  }
  return [...found, text.slice(start)];
}

/** The text without the table and those under it, and the comments that stood among their fields, each on a line. */
function withoutTable(text: string, section: string, name: string): { rest: string; comments: string } {
  const ours = new RegExp(`^\\s*\\[\\s*["']?${section}["']?\\s*\\.\\s*["']?${name}["']?\\s*[.\\]]`);
  const kept: string[] = [];
  let comments = "";
  /** Comments and blank lines at the end of our table belong to whatever comes next. */
  let trailing: string[] | undefined;
  for (const line of statements(text)) {
    if (!trailing && !ours.test(line)) kept.push(line);
    else if (/^\s*(?:#|$)/.test(line)) trailing?.push(line);
    else if (/^\s*\[/.test(line) && !ours.test(line)) {
      kept.push(...(trailing ?? []), line);
      trailing = undefined;
    } else {
      if (!trailing && kept.at(-1)?.trim() === "") kept.pop();
      comments += trailing?.filter((each) => each.trim()).join("") ?? "";
      for (const [token] of line.matchAll(TOKENS)) if (token.startsWith("#")) comments += `${token}\n`;
      trailing = [];
    }
  }
  return { rest: [...kept, ...(trailing ?? [])].join(""), comments };
}

/** The text with the table `section.name` given these fields, keeping any others that the user added, or without it. */
export function withTomlEntry(text: string, section: string, name: string, fields: Fields | undefined): string {
  const before = read(text);
  const { [name]: old, ...others } = before[section] ?? {};
  const all = fields && Object.entries({ ...old, ...fields(old ?? {}) });
  const entry = all && Object.fromEntries(all.filter(([, value]) => value !== undefined));
  if (isDeepStrictEqual(old, entry)) return text;
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  const { rest, comments } = withoutTable(text, section, name);
  const gap = rest === "" ? "" : rest.endsWith("\n") ? eol : eol + eol;
  const edited = entry
    ? `${rest}${gap}${comments}${stringify({ [section]: { [name]: entry } })
        .trim()
        .replaceAll("\n", eol)}${eol}`
    : rest;
  const wanted = { ...before, [section]: entry ? { ...others, [name]: entry } : others };
  let after: Table | undefined;
  try {
    after = read(edited);
  } catch {
    // Reported below, in words that fit the cause.
  }
  if (!isDeepStrictEqual({ [section]: {}, ...after }, wanted))
    throw new Error(`${section} is written inline, not as [${section}.${name}] tables`);
  return edited;
}
