/** Every stated limit. Each is set above real use; input past one is refused before any work is done. */
export const LIMITS = {
  /** Bytes in one message to the helper. */
  messageBytes: 8 * 1024 * 1024,
  /** Levels of objects and lists in a call's arguments. */
  nesting: 32,
  /** Characters in text to type, a script, or a value read back. */
  text: 1_000_000,
  /** Characters in a target, a name or a key sequence. */
  target: 2_000,
  /** Steps in a target, as in `a > b > c`. */
  targetSteps: 16,
  /** Steps in a batch or a recipe. */
  steps: 100,
  /** Milliseconds that one call may be given. */
  timeout: 600_000,
  /** Levels of a tree that are read. */
  depth: 200,
  /** Nodes in one read of a window. */
  nodes: 20_000,
  /** Characters in a reply to an MCP client. Copilot swaps one of over 8,192 for the path of a file. */
  reply: 8_000,
  /** Characters in one page of a snapshot, which leaves room in a reply for the status and the notes. */
  page: 7_000,
  /** Changed lines in an action's result. */
  changes: 40,
  /** Pixels along one side of a picture. */
  pictureSide: 16_384,
  /** Tiles of one picture. */
  tiles: 64,
} as const;
