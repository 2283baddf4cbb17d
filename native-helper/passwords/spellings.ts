/** The ways in which a password comes back: as it is, escaped, percent-encoded, in base64 or hex, as keys, or cut in two. */

const MASK = "••••";
/** A pattern is built from this many characters at most. What follows them is masked with them. */
const HEAD = 200;
/** Less than this of a password, where a text was cut, could be the start of any word. */
const SHORTEST_PART = 4;
const SHORTEST_ENCODED = 4;
const ENTITIES = new Map([
  ["'", "&apos;"],
  ["&", "&amp;"],
  ["<", "&lt;"],
  [">", "&gt;"],
  ['"', "&quot;"],
]);
const QUOTED = /"(?:[^"\\]|\\.)*"/g;
/** A password in an address: after the user's name, or as the value of a parameter that is named like one. */
const IN_ADDRESS =
  /(?<=:\/\/[^\s/:@"]{1,100}:)[^\s/@"]+(?=@)|(?<=[?&#](?:amp;)?(?:[\w%]{0,30}(?:password|passwd|passphrase|passcode)[\w%]{0,20}|pass|pwd?)=)[^\s&#"\\]+/gi;

function literal(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
}

function percentEncoded(char: string, sign: string): string {
  return [...Buffer.from(char)].map((byte) => sign + byte.toString(16).padStart(2, "0")).join("");
}

function unicodeEscaped(char: string, sign: string): string {
  return char.replace(/./gs, (unit) => sign + unit.charCodeAt(0).toString(16).padStart(4, "0"));
}

/** The longest first, so that `%25` is not taken for `%`. */
function spellingsOf(char: string): string {
  if (/[a-z\d]/i.test(char)) return char;
  const escaped = JSON.stringify(char).slice(1, -1);
  const code = char.codePointAt(0) as number;
  const forms = [
    percentEncoded(char, "%25"),
    percentEncoded(char, "%"),
    ENTITIES.get(char),
    `&#${code};`,
    `&#x${code.toString(16)};`,
    unicodeEscaped(char, "\\\\u"),
    unicodeEscaped(char, "\\u"),
    JSON.stringify(escaped).slice(1, -1),
    escaped,
    char === " " ? "+" : undefined,
    char,
  ];
  return `(?:${[...new Set(forms)].flatMap((form) => (form ? literal(form) : [])).join("|")})`;
}

/** Base64 spells bytes in threes, so a password has three spellings, by where it starts in a longer text. */
function inBase64(bytes: Buffer): string[] {
  return [0, 1, 2].map((offset) => {
    const all = Buffer.concat([Buffer.alloc(offset), bytes]).toString("base64");
    const own = all.slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3));
    // The letter at either end holds some of its bits.
    return `[\\w+/-]?${own.replaceAll("+", "(?:[+-]|%2B)").replaceAll("/", "(?:[/_]|%2F)")}[\\w+/-]?`;
  });
}

/** The encodings of its bytes, as in a token or a header. Those of a short password could turn up in any such text. */
function encodingsOf(password: string): RegExp | undefined {
  const bytes = Buffer.from(password);
  if (bytes.length < SHORTEST_ENCODED) return undefined;
  const hex = bytes.toString("hex");
  return new RegExp([hex, hex.toUpperCase(), ...inBase64(bytes)].join("|"), "g");
}

function asKey(char: string): string {
  return char === " " ? "space" : `(?:shift\\+)?${literal(char)}`;
}

/** A plain word or a number, as in "admin" or "1234", which other text may hold by chance. */
export function isWordlike(password: string): boolean {
  return /^(?:\p{L}{1,11}|\d{1,7}|.{1,3})$/u.test(password);
}

export function passwordsInAddress(text: string): string[] {
  return (text.match(IN_ADDRESS) ?? []).map((value) => new URLSearchParams(`v=${value}`).get("v") ?? value);
}

export function maskAddresses(text: string): string {
  return text.includes("=") || text.includes("@") ? text.replace(IN_ADDRESS, MASK) : text;
}

/** Finds one password in text. */
export class Spellings {
  readonly #password: string;
  readonly #wordlike: boolean;
  readonly #whole: RegExp;
  /** Its start at the end of a text, and its end at the start of one. */
  readonly #start: RegExp;
  readonly #end: RegExp;
  /** Its start and its end, anywhere in a text. */
  readonly #parts: RegExp;
  readonly #encoded: RegExp | undefined;
  /** The starts and ends of it that agents have written themselves. */
  readonly #written = new Set<string>();

  constructor(password: string) {
    const all = [...password];
    const chars = all.slice(0, HEAD);
    const parts = chars.map(spellingsOf);
    this.#password = password;
    this.#wordlike = isWordlike(password);
    // A word is masked only where it stands alone, since "la••••" would give "test" away. `\n` is an escaped break.
    const either = `(?:${parts.join("")}${all.length > HEAD ? '[^\\s"]*' : ""}|${chars.map(asKey).join(" ")})`;
    this.#whole = this.#wordlike
      ? new RegExp(`(?<=^|[^\\p{L}\\p{N}]|\\\\[nrt]|%[\\dA-F]{2})${either}(?![\\p{L}\\p{N}])`, "gu")
      : new RegExp(either, "giu");
    const [first, rest] = [parts.slice(0, SHORTEST_PART), parts.slice(SHORTEST_PART)];
    const [lead, last] = [parts.slice(0, -SHORTEST_PART), parts.slice(-SHORTEST_PART)];
    const start = first.join("") + rest.reduceRight((after, part) => `(?:${part}${after})?`, "");
    const end = lead.reduce((before, part) => `(?:${before}${part})?`, "") + last.join("");
    this.#start = new RegExp(`${start}$`, "iu");
    this.#end = new RegExp(`^${end}`, "iu");
    this.#parts = new RegExp(`${start}|${end}`, "giu");
    this.#encoded = encodingsOf(chars.join(""));
  }

  /** A part that an agent has written is left as it is from then on. Masking it would confirm each letter of a guess. */
  noteWritten(text: string): void {
    if (this.#wordlike) return;
    for (const [part] of text.replace(this.#whole, MASK).matchAll(this.#parts)) this.#written.add(part.toLowerCase());
  }

  /** For an app's own text. One that was clipped has an ellipsis where the password may have been cut. */
  mask(text: string): string {
    const plain = this.#password.length > HEAD ? text.replaceAll(this.#password, MASK) : text;
    const masked = (this.#encoded ? plain.replace(this.#encoded, MASK) : plain).replace(this.#whole, MASK);
    if (this.#wordlike || !masked.includes("…")) return masked;
    const hide = (part: string): string =>
      [...this.#written].some((written) => written.includes(part.toLowerCase())) ? part : MASK;
    return masked
      .split("…")
      .map((piece, at, all) => {
        const begun = at > 0 ? piece.replace(this.#end, hide) : piece;
        return at < all.length - 1 ? begun.replace(this.#start, hide) : begun;
      })
      .join("…");
  }

  /** For a line of a reply, in which an app's text is quoted and Deskhand's own words are not. */
  maskLine(line: string): string {
    return this.#wordlike ? line.replace(QUOTED, (quoted) => `"${this.mask(quoted.slice(1, -1))}"`) : this.mask(line);
  }
}
