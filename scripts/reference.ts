/** Writes docs/tools.md from the verb definitions. A test fails when the two differ. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { CATALOG, type CatalogEntry, type JsonSchema } from "../src/protocol/catalog.ts";
import { NAMED_KEYS } from "../src/protocol/keys.ts";
import { LIMITS } from "../src/protocol/limits.ts";
import { SHARED_ARGUMENTS } from "../src/protocol/verbs.ts";

const APPROVALS: Record<CatalogEntry["approval"], string> = {
  app: "",
  "each-use": "See [what the user confirms](security.md#what-is-confirmed).",
  "each-step": "Each step is approved as a call would be.",
};

const LIMIT_NAMES: Record<keyof typeof LIMITS, string> = {
  messageBytes: "Bytes in one call",
  nesting: "Levels of nesting in a call's arguments",
  text: "Characters of text to type, of a script, or of a value read back",
  target: "Characters in a target, a name or a key sequence",
  targetSteps: "Steps in a target",
  steps: "Steps in a batch or a recipe",
  timeout: "Milliseconds in a timeout",
  depth: "Levels of a tree that are read",
  nodes: "Nodes in one read of a window",
  reply: "Characters in a reply to an MCP client",
  page: "Characters in one page of a snapshot",
  changes: "Changed lines in an action's result",
  pictureSide: "Pixels along one side of a picture",
  tiles: "Tiles of one picture",
};

function table(head: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replace(/[|<]/g, "\\$&")).join(" | ")} |`;
  return [line(head), line(head.map(() => "---")), ...rows.map(line)].join("\n");
}

function typeOf({ type, enum: values }: JsonSchema): string {
  return values?.map((value) => `\`${value}\``).join(", ") ?? String(type);
}

function section({
  name,
  description,
  approval,
  inputSchema: { properties = {}, required = [] },
}: CatalogEntry): string {
  const entries = Object.entries(properties);
  const shared = entries.filter(([key, schema]) => key in SHARED_ARGUMENTS && !schema.description);
  const own = entries.filter((entry) => !shared.includes(entry));
  const code = (key: string): string => `\`${key}\`${required.includes(key) ? "\\*" : ""}`;
  const item = ([key, schema]: [string, JsonSchema]): string =>
    `- ${code(key)} (${typeOf(schema)})${schema.description ? `: ${schema.description.replaceAll("*", "\\*")}` : ""}`;
  return [
    `### ${name}`,
    `${description} ${APPROVALS[approval]}`.trim(),
    [`- ${shared.map(([key]) => code(key)).join(", ")}`, ...own.map(item)].join("\n"),
  ].join("\n\n");
}

export function reference(): string {
  return `${[
    "# Tools",
    "<!-- Generated from src/protocol/verbs.ts by `npm run reference`. -->",
    "Each MCP tool is also a [command](cli.md) and a [REST route](clients.md#containers-and-the-rest-api), where it is called a **verb**. [Results](results.md) explains targets, statuses and snapshots. A call needs [your approval](security.md) of the app that it names. A star marks a required argument.",
    "## Shared arguments",
    table(
      ["Argument", "Means"],
      Object.entries(SHARED_ARGUMENTS).map(([key, note]) => [`\`${key}\``, note]),
    ),
    "## Each tool",
    ...CATALOG.map(section),
    "## Keys",
    `One character, or ${NAMED_KEYS.map((key) => `\`${key}\``).join(", ")}. Modifiers are \`cmd\` (Command on macOS, Control elsewhere), \`ctrl\`, \`alt\`, \`shift\` and \`meta\` (the logo key).`,
    "## Limits",
    table(
      ["Limit", "Value"],
      Object.entries(LIMIT_NAMES).map(([key, name]) => [name, LIMITS[key as keyof typeof LIMITS].toLocaleString("en")]),
    ),
  ].join("\n\n")}\n`;
}

if (import.meta.main) writeFileSync(join(import.meta.dirname, "../docs/tools.md"), reference());
