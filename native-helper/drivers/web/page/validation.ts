/** A page that checks its forms itself fires no `invalid` event. It only marks the fields that hold a form back. */
import type { Measurement } from "../../measurements.ts";
import { isElement, isShown } from "./dom.ts";
import { looseLabel } from "./hints.ts";
import type { Ledger } from "./ledger.ts";
import { nameOf } from "./names.ts";
import { roleOf } from "./roles.ts";

const FIELD = "input:not([type=hidden], [type=submit], [type=button]), select, textarea";
const FAULTY = /(?<!(no|not|without|hide))(^|[\s_-])(invalid|error|danger)(\s|$)/i;

function isMark(attribute: string, value: string | null): boolean {
  return attribute === "aria-invalid" ? value === "true" : attribute === "class" && FAULTY.test(value ?? "");
}

function contentOf(field: Element): string {
  const { value, checked } = field as HTMLInputElement;
  return `${checked} ${value}`;
}

/** The form that this event asks to have checked and sent. */
function formSentBy(event: Event): HTMLFormElement | undefined {
  const path = event.composedPath();
  const button =
    event instanceof SubmitEvent
      ? event.submitter
      : path.find((at) => at instanceof HTMLButtonElement || at instanceof HTMLInputElement);
  if (button?.hasAttribute("formnovalidate")) return undefined;
  if (path[0] instanceof HTMLFormElement && event.type === "submit") return path[0];
  const { type, form } = (button ?? {}) as Partial<HTMLButtonElement>;
  return (type === "submit" && form) || undefined;
}

export class Validation {
  #form: HTMLFormElement | undefined;
  #contents = new Map<Element, string>();

  /** Hears of the input's clicks and submissions before the page does. */
  saw(event: Event): void {
    if (this.#form) return;
    this.#form = formSentBy(event);
    const fields = [...(this.#form?.querySelectorAll(FIELD) ?? [])];
    this.#contents = new Map(fields.map((field) => [field, contentOf(field)]));
  }

  rejection({ caused }: Ledger): Measurement | undefined {
    const form = this.#form;
    // A form that was taken is often emptied, and its empty fields may then be marked.
    if (!form || [...this.#contents].some(([field, old]) => !field.isConnected || contentOf(field) !== old))
      return undefined;
    for (const { target, attributeName: name, oldValue } of caused.records) {
      if (!name || !isElement(target) || target === form || !form.contains(target)) continue;
      if (isMark(name, oldValue) || !isMark(name, target.getAttribute(name)) || !isShown(target)) continue;
      const field = [...this.#contents.keys()].find((each) => target.contains(each));
      if (field) return { of: "form-invalid", detail: nameOf(field, roleOf(field)) || looseLabel(field, "textbox") };
    }
    return undefined;
  }
}
