/** What MCP clients do to a call and its result, by the name that each gives. */

/** The largest picture that reaches the model at its own size. A larger one is shrunk on the way, which moves its points. */
export interface PictureLimit {
  shortSide: number;
  longSide: number;
  pixels: number;
}

export interface ClientTraits {
  picture?: PictureLimit;
  /** How long it waits for a result, where that is known. */
  waitMs?: number;
  /** It refuses arguments that do not fit a tool's schema, and takes a list of types in one. */
  validates?: boolean;
}

/** What the MCP SDK waits for a result, and so any client that has not chosen otherwise. */
export const SDK_WAIT_MS = 60_000;

const FOR_CLAUDE: PictureLimit = { shortSide: 1568, longSide: 1568, pixels: 1_150_000 };
/** VS Code shrinks a picture to a short side of 768, and then hands it to any model. */
const FOR_ANY_MODEL: PictureLimit = { ...FOR_CLAUDE, shortSide: 768 };

const KNOWN: [name: RegExp, traits: ClientTraits][] = [
  [/^(visual studio code|vscodium|code-server|code - oss)/i, { picture: FOR_ANY_MODEL, waitMs: Infinity }],
  [/^(cursor|codex)/i, { picture: FOR_ANY_MODEL }],
  [/^claude[ -]code/i, { picture: FOR_CLAUDE, waitMs: Infinity }],
  [/^claude/i, { picture: FOR_CLAUDE, waitMs: SDK_WAIT_MS }],
  [/^gemini-cli/i, { waitMs: 600_000, validates: true }],
];

export function traitsOf(client: string): ClientTraits {
  return KNOWN.find(([name]) => name.test(client))?.[1] ?? {};
}
