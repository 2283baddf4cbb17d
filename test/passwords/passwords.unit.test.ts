import fc from "fast-check";
import { expect, test } from "vitest";
import { Passwords } from "../../native-helper/passwords/passwords.ts";
import { parseKeys } from "../../src/protocol/keys.ts";
import { toResult } from "../../src/protocol/result.ts";
import { quote } from "../../src/protocol/text.ts";

function knowing(...all: string[]) {
  const passwords = new Passwords();
  for (const each of all) passwords.learn(each);
  return passwords;
}
const linesOf = (passwords: Passwords, lines: string[]) =>
  passwords.maskResult(toResult("snapshot", { status: "ok", summary: "", data: { lines } }, 0)).data.lines;

test("a password is masked in every spelling", () => {
  const unit = fc.constantFrom(..."aZ9 %&+\\\"'<é你🙂/$(.*");
  fc.assert(
    fc.property(fc.string({ unit, minLength: 2, maxLength: 20 }), (rest) => {
      const password = `q7-${rest}!`;
      const form = new URLSearchParams({ v: password }).toString().slice(2);
      const html = password.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
      const encoded = encodeURIComponent(password);
      const spellings = [
        password,
        password.toUpperCase(),
        encoded,
        encodeURIComponent(encoded),
        form,
        html,
        password.replace(/[^a-z\d]/giu, (char) => `&#${char.codePointAt(0)};`),
        password.replace(/[^a-z\d]/gi, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
        Buffer.from(password).toString("hex"),
        quote(password).slice(1, -1),
      ];
      const lines = spellings.map((each) => quote(`[${each}]`, 2_000));
      expect(linesOf(knowing(password), lines)).toEqual(lines.map(() => '"[••••]"'));
    }),
    { seed: 14, numRuns: 200 },
  );
});

test("no byte of a password can be decoded from base64, wherever in the encoded text it stood", () => {
  const around = fc.string({ unit: fc.constantFrom(..."ABC:"), maxLength: 7 });
  const secret = fc.string({ unit: fc.constantFrom(..."xyz~?>"), minLength: 6, maxLength: 20 });
  const encoding = fc.constantFrom("base64", "base64url" as const);
  fc.assert(
    fc.property(around, secret, around, encoding, (before, password, after, kind) => {
      const [head, tail] = knowing(password)
        .mask(Buffer.from(before + password + after).toString(kind))
        .split("••••");
      // A letter holds six bits.
      expect(head.length * 6).toBeLessThanOrEqual(before.length * 8);
      expect(tail.replaceAll("=", "").length * 6).toBeLessThanOrEqual(after.length * 8 + 4);
    }),
    { seed: 14, numRuns: 300 },
  );
});

test("what is left of a password where a text was cut is masked", () => {
  const passwords = knowing("correct-horse-battery");
  expect(passwords.mask("was correct-hor…")).toBe("was ••••…");
  expect(passwords.mask("…se-battery, said")).toBe("…••••, said");
  const filler = "x".repeat(1_990);
  expect(linesOf(passwords, [`"${filler}correct-ho"`, '"rse-battery>"'])).toEqual([`"${filler}••••"`, '"••••>"']);
});

test("a plain word is masked where it stands alone in the app's text, and in none of Deskhand's words", () => {
  expect(linesOf(knowing("password", "test"), ['textbox "latest" e1 = "my test" password'])).toEqual([
    'textbox "latest" e1 = "my ••••" password',
  ]);
});

test("a password in an address is masked, though nobody typed it", () => {
  expect(new Passwords().mask("https://ann:s3cret@a.test/?passengers=2&user_password=a%20b#top")).toBe(
    "https://ann:••••@a.test/?passengers=2&user_password=••••#top",
  );
});

test("keys that are pressed one call at a time add up to a password", () => {
  const passwords = new Passwords();
  for (const keys of "H u n t x backspace e r 2 enter".split(" "))
    passwords.learnFromInput({ kind: "press", chords: parseKeys(keys) });
  expect(passwords.mask("Hunter2, Hun")).toBe("••••, Hun");
});
