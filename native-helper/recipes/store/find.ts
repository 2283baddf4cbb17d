import MiniSearch from "minisearch";
import { quote } from "../../../src/protocol/text.ts";
import { appsOf } from "./format.ts";
import type { Stored } from "./store.ts";
import { textsIn } from "./template.ts";

// biome-ignore format: a table
const FILLERS = new Set([
  "a", "an", "and", "at", "by", "for", "from", "i", "in", "into", "is", "it", "me", "my", "of", "on", "or", "please",
  "that", "the", "then", "this", "to", "with",
]);
const segmenter = (): Intl.Segmenter => new Intl.Segmenter(undefined, { granularity: "word" });

/** The names that a recipe's apps go by. */
export function appNames({ recipe }: Stored): string[] {
  return [...appsOf(recipe), ...(recipe.keywords ?? [])];
}

/** The recipes that fit these words, the best first. */
export function search(all: Stored[], query: string): Stored[] {
  const words = segmenter();
  const index = new MiniSearch({
    fields: ["name", "description", "apps", "labels"],
    tokenize: (text) =>
      [...words.segment(text.replace(/[._]/g, " "))].flatMap(({ segment, isWordLike }) => (isWordLike ? segment : [])),
    processTerm: (term) => {
      const plain = term
        .normalize("NFKD")
        .replace(/[\u0300-\u036f]/g, "")
        .toLowerCase();
      return FILLERS.has(plain) ? null : plain;
    },
  });
  index.addAll(
    all.map((stored, id) => ({
      id,
      name: stored.name,
      description: stored.recipe.description,
      apps: appNames(stored).join(" "),
      labels: stored.recipe.steps.flatMap((step) => textsIn(step, "name")).join(" "),
    })),
  );
  return index
    .search(query, {
      boost: { name: 4, description: 2 },
      prefix: (term) => term.length > 2,
      fuzzy: (term) => term.length > 4 && 0.2,
    })
    .map(({ id }) => all[id] as Stored);
}

/** `recipe "add contact" params "name", "city" (optional): "Adds a contact"`. */
export function recipeLine({ name, recipe }: Stored): string {
  const params = Object.entries(recipe.params ?? {}).map(
    ([key, each]) => quote(key) + (each.secret ? " (secret)" : each.default === undefined ? "" : " (optional)"),
  );
  return [
    `recipe ${quote(name)}`,
    params.length > 0 ? ` params ${params.join(", ")}` : "",
    recipe.description ? `: ${quote(recipe.description)}` : "",
  ].join("");
}
