import fc from "fast-check";
import { expect, test } from "vitest";
import { isReformatted } from "../../../native-helper/engine/action/planners/formats.ts";

test.each([
  ["5550100199", "(555) 010-0199"],
  ["5550100199", "+1 (555) 010-0199"],
  ["555-010-0199", "5550100199"],
  ["4111111111111111", "4111 1111 1111 1111"],
  ["de89370400440532013000", "DE89 3704 0044 0532 0130 00"],
  ["14032027", "14.03.2027"],
  ["1234.5", "$1,234.50"],
  ["1234", "1.234,00 €"],
  ["-5", "-5.00"],
])("%s is kept as %s", (typed, held) => expect(isReformatted(held, typed)).toBe(true));

test.each([
  ["1234", "12.34"],
  ["12.5", "125"],
  ["1.250", "1250"],
  ["-5", "5"],
  ["007", "7"],
  ["5550100199", "(555) 010-019"],
  ["Ann Lee", "AnnLee"],
  ["Flat 2b", "Flat2b"],
  ["abc1", "ABC1"],
  ["ann1@example.org", "ann1example.org"],
  ["12", ""],
])("%s is not kept as %s", (typed, held) => expect(isReformatted(held, typed)).toBe(false));

test("a number never passes for another", () => {
  const formats = ["en-US", "de-DE", "fr-FR"].map(
    (locale) => new Intl.NumberFormat(locale, { minimumFractionDigits: 2 }),
  );
  const cents = fc.integer({ min: -99_999_999, max: 99_999_999 });
  const property = fc.property(
    cents,
    fc.constantFrom(1, 10, 100, -1),
    fc.constantFrom(...formats),
    (amount, factor, format) => {
      fc.pre(amount !== 0);
      expect(isReformatted(format.format((amount * factor) / 100), String(amount / 100))).toBe(factor === 1);
    },
  );
  fc.assert(property, { seed: 1 });
});
