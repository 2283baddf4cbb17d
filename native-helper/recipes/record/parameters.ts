/** Which values of a job vary, and where in its steps they stand. */
import { Problem } from "../../../src/protocol/errors.ts";
import { fold, quote } from "../../../src/protocol/text.ts";
import { isWordlike } from "../../passwords/spellings.ts";
import { PARAMETER_NAME, type Recipe } from "../store/format.ts";
import { mark, rewriteTexts, textsIn, type Values } from "../store/template.ts";
import type { RecordedStep } from "./recorded-step.ts";

interface Parameter {
  name: string;
  value: string;
  secret?: RecordedStep["secret"];
  /** Nobody said that it varies, so the recipe also runs without it. */
  optional?: boolean;
  /** The fields that take it, where another field got the same value and has nothing to do with it. */
  fields?: Set<string>;
}

/** A field that by its nature takes a value that was entered elsewhere. */
const REPEATS = /confirm|repeat|again|re-?(?:enter|type)|verify|search|find|filter/i;

function typedIn({ verb, args }: RecordedStep): string | undefined {
  if (verb === "press" || verb === "open") return args.keys ?? args.url;
  return verb === "type"
    ? args.text
    : verb === "set" && typeof args.value !== "boolean"
      ? String(args.value)
      : undefined;
}

function fieldOf({ args, field }: RecordedStep): string {
  return `${args.app} ${args.target ?? field}`;
}

function repeats({ field = "", args }: RecordedStep): boolean {
  return REPEATS.test(field) || /^searchbox\b/.test(args.target ?? "");
}

/** Whether a parameter is named after a field, in full or shortened, as "qty" is after "Quantity". */
function isNamedAfter(name: string, { field = "" }: RecordedStep): boolean {
  const letters = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]/gu) ?? [];
  const [short, long] = [letters(name), letters(field)].sort((a, b) => a.length - b.length) as [string[], string[]];
  return (
    short.length > 0 &&
    (long.join("").includes(short.join("")) || new RegExp(`^${short.join(".*")}`).test(long.join("")))
  );
}

/** Of the steps that entered a parameter's value, those that it is for. */
function stepsFor({ name }: Parameter, entering: RecordedStep[]): RecordedStep[] {
  const own = entering.filter((recorded) => !repeats(recorded));
  if (new Set(own.map(fieldOf)).size < 2) return entering;
  const exact = own.filter(({ field = "" }) => fold(field) === fold(name.replaceAll("_", " ")));
  const named = exact.length > 0 ? exact : own.filter((recorded) => isNamedAfter(name, recorded));
  if (new Set(named.map(fieldOf)).size === 1) return [...named, ...entering.filter(repeats)];
  throw new Problem("ambiguous", `the value given for ${quote(name)} went into several fields`, {
    next: "Name the parameter after its field, or do the job with a different value in each of:",
    lines: [...new Set(own.map(({ field, args }) => quote(field ?? args.target ?? "")))],
  });
}

function freeName(label: string, taken: Parameter[]): string {
  const words = label.toLowerCase().match(/[\p{L}\p{M}]+/gu) ?? ["text"];
  const base = [...words.slice(0, 3).join("_")].slice(0, 30).join("");
  const names = Array.from({ length: taken.length + 1 }, (_, index) => (index ? `${base}_${index + 1}` : base));
  return names.find((name) => !taken.some((each) => each.name === name)) as string;
}

function chosen(given: Record<string, string>): Parameter[] {
  return Object.entries(given).map(([name, value], index, all) => {
    if (!PARAMETER_NAME.test(name)) {
      throw new Problem("bad-arguments", `${quote(name)} cannot be a parameter's name`, {
        next: "Use letters and digits.",
      });
    }
    const [twin] = all.slice(0, index).find(([, other]) => other === value) ?? [];
    if (twin !== undefined) {
      throw new Problem("ambiguous", `${quote(twin)} and ${quote(name)} have the same value`, {
        next: "Do the job with a different value for each, so that they can be told apart.",
      });
    }
    return { name, value };
  });
}

export class Parameters {
  readonly #recordedSteps: RecordedStep[];
  readonly #all: Parameter[];
  /** The step at which each was first typed, or -1 for one that only ever chose an element. */
  readonly #since = new Map<Parameter, number>();

  /** With no `given`, every typed value is one. Passwords always are, also the `known` ones from other steps. */
  constructor(recordedSteps: RecordedStep[], given: Record<string, string> | undefined, known: string[]) {
    this.#recordedSteps = recordedSteps;
    this.#all = chosen(given ?? {});
    for (const each of this.#all) {
      const entering = recordedSteps.filter((recorded) => typedIn(recorded) === each.value);
      if (entering.length > 0) each.fields = new Set(stepsFor(each, entering).map(fieldOf));
    }
    const passwords = new Set([
      ...recordedSteps.flatMap((recorded) => (recorded.secret === "password" ? (typedIn(recorded) ?? []) : [])),
      ...known.filter((password) => !isWordlike(password)),
    ]);
    for (const recorded of recordedSteps) {
      const value = typedIn(recorded);
      if (!value) continue;
      const secret = passwords.has(value) ? "password" : recorded.secret;
      if (secret || (!given && ["type", "set"].includes(recorded.verb))) this.#enter(recorded, value, secret);
    }
    for (const value of passwords) {
      if (!this.#all.some((each) => each.value === value))
        this.#all.push({ name: freeName("password", this.#all), value, secret: "password", optional: true });
    }
    for (const each of this.#all) if (passwords.has(each.value)) each.secret = "password";
    for (const each of this.#all) {
      const values = new Map([[each.name, each.value]]);
      const types = ({ verb, args }: RecordedStep): boolean =>
        verb !== "check" &&
        textsIn({ ...args, expect: undefined }, "text").some(
          (text) => mark(text, "text", values) !== mark(text, "text", new Map()),
        );
      this.#since.set(each, recordedSteps.findIndex(types));
    }
  }

  /** Gives the step's value a parameter: the one that its field has or repeats, or else one of its own. */
  #enter(recorded: RecordedStep, value: string, secret: RecordedStep["secret"]): void {
    const field = fieldOf(recorded);
    const alike = this.#all.filter((each) => each.value === value);
    // The same password in two password fields is one password.
    const twin = this.#recordedSteps.find(
      (each) => each.secret && each.secret === recorded.secret && typedIn(each) === value,
    );
    const known =
      alike.find(({ fields }) => fields?.has(field)) ??
      alike.find(({ fields }) => twin && fields?.has(fieldOf(twin))) ??
      (repeats(recorded) ? alike.at(-1) : undefined);
    if (known) {
      known.secret = known.secret === "password" ? known.secret : (secret ?? known.secret);
      known.fields?.add(field);
      return;
    }
    const label =
      recorded.secret === "password" ? "password" : (recorded.field ?? (recorded.verb === "open" ? "url" : "text"));
    this.#all.push({ name: freeName(label, this.#all), value, secret, optional: true, fields: new Set([field]) });
  }

  /** Whether this text belongs to another field, which holds a parameter's value by chance. */
  #isElsewhere({ fields, value }: Parameter, recorded: RecordedStep, text: string): boolean {
    if (!fields || fields.has(fieldOf(recorded))) return false;
    // The 5 in "5 Main Street" is not the quantity.
    if (text !== value && /\p{L}/u.test(value)) return false;
    return this.#recordedSteps.some((each) => fieldOf(each) === fieldOf(recorded) && typedIn(each) === text);
  }

  /** The values that may be looked for on the screen. */
  visible(): string[] {
    return this.#all.filter(({ secret }) => !secret).map(({ value }) => value);
  }

  passwords(): Values {
    return new Map(this.#all.filter(({ secret }) => secret === "password").map(({ name, value }) => [name, value]));
  }

  /** Puts placeholders into a part of the step at this index. */
  marked<T extends object>(part: T, index: number): T {
    const recorded = this.#recordedSteps[index] as RecordedStep;
    return rewriteTexts(part, (text, slot) => {
      const applies = (each: Parameter): boolean => {
        const since = this.#since.get(each) ?? -1;
        // A value that nobody named is too weak a clue to be looked for inside other text.
        if (each.optional && each.secret !== "password" && text !== each.value) return false;
        if (each.secret === "blind" || slot === "keys") return recorded.secret !== undefined && slot !== "name";
        if (slot === "text" && (text === each.value || !each.secret) && this.#isElsewhere(each, recorded, text))
          return false;
        if (slot !== "name") return true;
        // A button "7" that was there before a 7 was typed has nothing to do with it.
        return index >= since && !this.#recordedSteps[since]?.labels.includes(text);
      };
      return mark(text, slot, new Map(this.#all.filter(applies).map(({ name, value }) => [name, value])));
    });
  }

  /** As the file declares them. `used` are the names that stand in its steps. */
  declared(used: Set<string>): Recipe["params"] {
    const unused = this.#all.find(({ name, optional }) => !optional && !used.has(name));
    if (unused) {
      throw new Problem("not-found", `the value given for ${quote(unused.name)} is in none of the steps`, {
        next: "Give each parameter the value that was typed or chosen this time, exactly.",
      });
    }
    const entries = this.#all
      .filter(({ name }) => used.has(name))
      .map(({ name, value, secret, optional }) => [
        name,
        secret ? { secret: true } : optional ? { default: value } : {},
      ]);
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  }
}
