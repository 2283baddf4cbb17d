import type { CatalogEntry, JsonSchema } from "../protocol/catalog.ts";
import { ARGUMENT_NOTES } from "../protocol/catalog.ts?static";
import { flagOf } from "./arguments.ts";

/** Options that a shell writes differently from JSON, or that need more words there, by verb: the value and its meaning. */
const SHELL_NOTES: Record<string, Record<string, [string, string]>> = {
  open: {
    command: ["<program> …", "takes the rest of the line, with no shell; with --url, waits for that server"],
    cwd: ["<folder>", "where the command runs; default this folder"],
    env: ["<name=value>", "a variable for the command; give it again for more"],
    path: ["<file>", "a file to open in the app"],
  },
};

export function table(rows: [string, string][]): string {
  const width = Math.min(Math.max(...rows.map(([left]) => left.length)), 34);
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`.trimEnd()).join("\n");
}

export function usageOf({ name, positional, inputSchema }: CatalogEntry): string {
  return [name, ...positional.map((each) => (inputSchema.required?.includes(each) ? `<${each}>` : `[${each}]`))].join(
    " ",
  );
}

/** A description up to its first stop, without what it says in brackets. */
export function summaryOf({ description }: CatalogEntry): string {
  return description.replace(/ \(.*?\)/g, "").split(/[.:;](?: |$)/)[0] ?? "";
}

function placeholderOf({ type, enum: values }: JsonSchema): string {
  if (values) return ` ${values.join("|")}`;
  return type === "boolean"
    ? ""
    : type === "object" || type === "array"
      ? " <json>"
      : type === "string"
        ? " <text>"
        : " <n>";
}

export function verbHelp(entry: CatalogEntry): string {
  const options = Object.entries(entry.inputSchema.properties ?? {}).map(([name, schema]): [string, string] => {
    const [value, note] = SHELL_NOTES[entry.name]?.[name] ?? [];
    return [
      flagOf(name) + (value ? ` ${value}` : placeholderOf(schema)),
      note ?? schema.description ?? ARGUMENT_NOTES[name] ?? "",
    ];
  });
  if (entry.name === "screenshot" || entry.name === "snapshot")
    options.push(["--out <file>", "where to save the picture"]);
  return [
    `Usage: deskhand ${usageOf(entry)} [options]`,
    entry.description,
    table([...options, ["--json", "print the result as JSON"]]),
  ].join("\n\n");
}
