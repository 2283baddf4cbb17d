const INVISIBLE = /[\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;

/** Shortens text to `max` characters without splitting a surrogate pair. */
export function clip(text: string, max: number): string {
  return text.length <= max ? text : `${text.slice(0, max).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** Text from the screen as a JSON string on one line, so that it can neither forge nor reorder a line of ours. */
export function quote(text: string, max = 200): string {
  return JSON.stringify(clip(text, max)).replace(
    INVISIBLE,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** A name such as an app's, left bare where it is too plain to be taken for words of ours. */
export function mention(name: string): string {
  return /^[\p{L}\p{N}][\p{L}\p{N}._-]{0,30}(?: [\p{L}\p{N}._-]{1,20}){0,2}$/u.test(name) ? name : quote(name);
}

/** The form in which names are compared loosely: no case, spacing, direction marks, trailing ellipsis or colon. */
export function fold(text: string): string {
  const folded = text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[‘’ʼ]/g, "'")
    .replace(/[“”„]/g, '"')
    .replace(/[\s\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069]+/g, "");
  const suffix = folded.endsWith("...") ? 3 : folded.endsWith(":") ? 1 : 0;
  return folded.length > suffix ? folded.slice(0, folded.length - suffix) : folded;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
