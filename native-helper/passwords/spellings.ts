/** The ways in which a password comes back: as it is, escaped, percent-encoded, as keys, or cut in two. */

const MASK = "••••";
/** A pattern is built from this many characters at most. What follows them is masked with them. */
const HEAD = 200;
/** Less than this of a password, where a text was cut, could be the start of any word. */
const SHORTEST_PART = 4;
const ENTITIES = new Map([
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

/** The longest first, so that `%25` is not taken for `%`. */
function spellingsOf(char: string): string {
  if (/[a-z\d]/i.test(char)) return char;
  const escaped = JSON.stringify(char).slice(1, -1);
  const forms = [
    percentEncoded(char, "%25"),
    percentEncoded(char, "%"),
    ENTITIES.get(char),
    JSON.stringify(escaped).slice(1, -1),
    escaped,
    char === " " ? "+" : undefined,
    char,
  ];
  return `(?:${[...new Set(forms)].flatMap((form) => (form ? literal(form) : [])).join("|")})`;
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
    this.#start = new RegExp(
      `${first.join("")}${rest.reduceRight((after, part) => `(?:${part}${after})?`, "")}$`,
      "iu",
    );
    this.#end = new RegExp(`^${lead.reduce((before, part) => `(?:${before}${part})?`, "")}${last.join("")}`, "iu");
  }

  /** For an app's own text. One that was clipped has an ellipsis where the password may have been cut. */
  mask(text: string): string {
    const masked = (this.#password.length > HEAD ? text.replaceAll(this.#password, MASK) : text).replace(
      this.#whole,
      MASK,
    );
    if (this.#wordlike || !masked.includes("…")) return masked;
    return masked
      .split("…")
      .map((piece, at, all) => {
        const begun = at > 0 ? piece.replace(this.#end, MASK) : piece;
        return at < all.length - 1 ? begun.replace(this.#start, MASK) : begun;
      })
      .join("…");
  }

  /** For a line of a reply, in which an app's text is quoted and Deskhand's own words are not. */
  maskLine(line: string): string {
    return this.#wordlike ? line.replace(QUOTED, (quoted) => `"${this.mask(quoted.slice(1, -1))}"`) : this.mask(line);
  }
}
