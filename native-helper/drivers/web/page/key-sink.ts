/**
 * A terminal or a game takes keys in an unseen one-line field, whose value means nothing. The unseen fields of a
 * one-time code and of a combobox do keep what is typed.
 */
export function isKeySink(element: Element): boolean {
  if (!(element instanceof HTMLInputElement) || element.type !== "text") return false;
  const keepsText =
    "[maxlength], [inputmode=numeric], [autocomplete=one-time-code], [role=combobox], [aria-autocomplete]";
  return !element.matches(keepsText) && getComputedStyle(element).opacity === "0";
}
