/** Results and errors are worded for an agent. This words them for the person whom they speak of. */
import { messageOf, Problem } from "./errors.ts";

/** Text from the screen, which is never reworded. */
const QUOTED = /("(?:[^"\\]|\\.)*")/;

const SECOND_PERSON: [RegExp, string][] = [
  [/\bthe user's\b/g, "your"],
  [/\bthe user has\b/g, "you have"],
  [/\bthe user does\b/g, "you do"],
  [/\bthe user is\b/g, "you are"],
  [/\bthe user was\b/g, "you were"],
  [/\bthe user turns\b/g, "you turn"],
  [/\bthe user\b/g, "you"],
];

/** Advice that takes a verb or an argument to follow, or that is only to ask. */
const FOR_AGENTS =
  /\b(?:range|params|snapshot|foreground|timeout|expect|its ref|ask the user(?! to))\b|\b(?:use|with) (?:open|run|resume|find|click|recipe)\b|\bas (?:app|window|name)\b|:$/i;

function capitalized(text: string): string {
  return text.replace(/^[a-z]/, (first) => first.toUpperCase());
}

/** A summary or a cause, with the user as "you". */
export function toUser(text: string): string {
  const reword = (part: string): string => SECOND_PERSON.reduce((done, [from, to]) => done.replace(from, to), part);
  return text
    .split(QUOTED)
    .map((part, index) => (index % 2 === 0 ? reword(part) : part))
    .join("");
}

/** The part of a next step that a person can follow. It may be empty. */
export function adviceToUser(next: string | undefined): string {
  return (next?.match(/(?:"(?:[^"\\]|\\.)*"|[^."]|\.(?=\S))+\.?/g) ?? [])
    .map((sentence) => sentence.trim())
    .filter((sentence) => !FOR_AGENTS.test(sentence.replace(new RegExp(QUOTED, "g"), '""')))
    .map((sentence) =>
      capitalized(toUser(sentence.replace(/\bask the user to /i, "").replace(" themselves", " yourself"))),
    )
    .join(" ");
}

/** An error as sentences for the user: the cause, then the next step. */
export function explain(error: unknown): string {
  const cause = capitalized(toUser(messageOf(error))).replace(/\.$/, "");
  return `${cause}. ${error instanceof Problem ? adviceToUser(error.next) : ""}`.trimEnd();
}
