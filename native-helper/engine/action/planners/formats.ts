/** Tells a field that has set the typed text in its own format from one that has changed what it says. */

const SIGNS = /[^\p{L}\p{N}]/gu;
/** Signs that only group the characters around them. */
const SPACERS = /[\s()/]|(?<=[\p{L}\p{N})] ?)-/gu;
const AMOUNT = /^(-?)\p{Sc}?\s?(-?)(\d{1,3}(?:[,.'\s]\d{3})+|\d+)(?:[.,](\d{1,2}))?\s?[\p{Sc}%]?$/u;

/** An amount without its grouping and its unit. Three digits after a sign are a group, not a fraction. */
function amountIn(text: string): number | undefined {
  const [, before, after, whole, fraction = "0"] = AMOUNT.exec(text) ?? [];
  return whole === undefined ? undefined : Number(`${before || after}${whole.replace(/\D/g, "")}.${fraction}`);
}

/** Whether `held` is a number, a date or a code that says what `typed` does, with other signs between its characters. */
export function isReformatted(held: string, typed: string): boolean {
  if (!/\d/.test(typed)) return false;
  const [shown, meant] = [amountIn(held.trim()), amountIn(typed.trim())];
  // "1.250" may have been meant as a fraction, so only the page may add a group's sign.
  if (shown !== undefined && meant !== undefined)
    return (
      shown === meant && (!/\.\d{3}/.test(typed) || held.includes(typed)) && (!/^0\d/.test(typed) || /^0/.test(held))
    );
  const own = typed.startsWith("+") ? held : held.replace(/^\+\d{1,3}(?=[\s(])/, "");
  const bare = (text: string): string => text.replace(SIGNS, "").toUpperCase();
  const signs = (text: string): string => text.replace(SPACERS, "").replace(/[\p{L}\p{N}_]/gu, "");
  // Points are spacers where there are several, as in a date. A single one makes a fraction.
  const kept =
    signs(own) === signs(typed) ? samePlaces(own, typed) : signs(typed) === "" && /^\.{2,}$/.test(signs(own));
  const grouped = own.replace(SPACERS, "") !== own || signs(own) !== "" || !/\p{L}/u.test(typed);
  return kept && grouped && [own, held].some((text) => bare(text) === bare(typed));
}

function samePlaces(held: string, typed: string): boolean {
  const [a, b] = [held, typed].map((text) =>
    text.replace(/^\+/, "").replace(SPACERS, "").replaceAll("_", "").toUpperCase(),
  );
  return a === b;
}
