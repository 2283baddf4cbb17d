/** Which values of a job vary, and where in its steps they stand. */
import { Problem } from "../../../src/protocol/errors.ts";
import { quote } from "../../../src/protocol/text.ts";
import { PARAMETER_NAME, type Recipe } from "../store/format.ts";
import { mark, rewriteTexts, textsIn, type Values } from "../store/template.ts";
import type { RecordedStep } from "./recorded-step.ts";

interface Parameter {
  name: string;
  value: string;
  secret?: RecordedStep["secret"];
  /** Nobody said that it varies, so the recipe also runs without it. */
  optional?: boolean;
}

function typedIn({ verb, args }: RecordedStep): string | undefined {
  if (verb === "press" || verb === "open") return args.keys ?? args.url;
  return verb === "type"
    ? args.text
    : verb === "set" && typeof args.value !== "boolean"
      ? String(args.value)
      : undefined;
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

  /** With no `given`, every typed value is one. Passwords always are. */
  constructor(recordedSteps: RecordedStep[], given: Record<string, string> | undefined) {
    this.#recordedSteps = recordedSteps;
    this.#all = chosen(given ?? {});
    for (const recorded of recordedSteps) {
      const value = typedIn(recorded);
      if (!value || !(recorded.secret || (!given && ["type", "set"].includes(recorded.verb)))) continue;
      const known = this.#all.find((each) => each.value === value);
      const label =
        recorded.secret === "password" ? "password" : (recorded.field ?? (recorded.verb === "open" ? "url" : "text"));
      if (known) known.secret = known.secret === "password" ? known.secret : (recorded.secret ?? known.secret);
      else this.#all.push({ name: freeName(label, this.#all), value, secret: recorded.secret, optional: true });
    }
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
