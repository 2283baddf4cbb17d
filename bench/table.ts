import type { Score } from "./race.ts";
import type { Outcome } from "./suite.ts";
import { totals } from "./whole/totals.ts";

/** The tables, by the prefix of their rows' names. */
export const TITLES: Record<string, string> = {
  webjobs: "Whole jobs in pages",
  appjobs: "Whole jobs in desktop apps",
  native: "Native apps",
  real: "An office suite, a file manager and an editor",
  wayland: "GNOME Shell on Wayland, against X11",
  web: "Pages",
  interface: "Each verb through each interface, in ms",
  scaling: "Ten times the input",
  process: "Processes",
};

type Cells = Record<string, string>;

export const rounded = (ms: number): string => ms.toFixed(ms < 100 ? 1 : 0);
const withoutPrefix = (name: string): string => name.replace(/^\w+: /, "");

function figures({ kind, ms, bytes, failure }: Score): string {
  if (failure) return "**failed**";
  const size = bytes < 1000 ? `${Math.round(bytes)} B` : `${(bytes / 1000).toFixed(bytes < 100_000 ? 1 : 0)} kB`;
  return `${rounded(ms)} ms${kind !== "reference" ? `, ${size}` : ""}`;
}

function lineOf(name: string, { scores, verdicts, grid }: Outcome): { line: string; cells: Cells } {
  const column = (kind: Score["kind"]): string =>
    scores
      .filter((score) => score.kind === kind)
      .map((score) => (kind === "deskhand" ? figures(score) : `${score.name}: ${figures(score)}`))
      .join("<br>");
  const against = verdicts.map(({ text, met }) => `${met ? "met" : "**missed**"}: ${text}`).join("<br>");
  const cells = {
    Deskhand: column("deskhand"),
    Peers: column("peer"),
    "Floor or baseline": column("reference"),
    "Against the target": against,
  };
  return grid ?? { line: withoutPrefix(name), cells };
}

/** In brief, a peer's failure is its first clause, without the reply that follows. */
const failures = (name: string, { scores }: Outcome, brief = true): string[] =>
  scores.flatMap(({ name: tool, kind, failure }) => {
    if (!failure) return [];
    const why = (brief && kind === "peer" ? failure.split(": ")[0] : failure).replace(/[\s`]+/g, " ").slice(0, 400);
    return [`- ${tool} failed "${withoutPrefix(name)}": \`${why}\``];
  });

const markdown = (cells: string[]): string => `| ${cells.join(" | ")} |`;

export function progress(name: string, outcome: Outcome): string {
  const cells = Object.values(lineOf(name, outcome).cells).map((cell) => cell.replaceAll("<br>", "; "));
  return [markdown([`${process.uptime().toFixed(0)} s`, name, ...cells]), ...failures(name, outcome, false)].join("\n");
}

function table(rows: [string, Outcome][]): string {
  // A row that broke has no cells to give to a table that is a grid. It is named below it.
  const shaped = rows.some(([, { grid }]) => grid) ? rows.filter(([, { grid }]) => grid) : rows;
  const lines = new Map<string, Cells>();
  for (const { line, cells } of shaped.map((row) => lineOf(...row))) lines.set(line, { ...lines.get(line), ...cells });
  const filled = [...lines.values()].flatMap((cells) => Object.keys(cells));
  const columns = [...new Set(filled)].filter((column) => [...lines.values()].some((cells) => cells[column]));
  // Columns such as "App: CLI" stand with the others of their first word.
  const firstOfKind = (column: string): number =>
    filled.findIndex((other) => other.split(":")[0] === column.split(":")[0]);
  columns.sort((a, b) => firstOfKind(a) - firstOfKind(b));
  const body = [...lines].map(([line, cells]) => [line, ...columns.map((column) => cells[column] ?? "")]);
  const head = ["Job", ...columns];
  return [head, head.map(() => "---"), ...body].map(markdown).join("\n");
}

export function report(outcomes: Map<string, Outcome>): string {
  const sections = Object.entries(TITLES).flatMap(([prefix, title]) => {
    const rows = [...outcomes].filter(([name]) => name.startsWith(`${prefix}: `));
    const sums = prefix.endsWith("jobs") ? totals(rows.map(([, outcome]) => outcome)) : "";
    return rows.length > 0
      ? [`## ${title}`, sums, table(rows), rows.flatMap((row) => failures(...row)).join("\n")]
      : [];
  });
  return `\n${sections.filter(Boolean).join("\n\n")}`;
}
