import fc from "fast-check";
import { expect, test } from "vitest";
import { redact } from "../../../native-helper/engine/logs/redact.ts";

const names = fc.constantFrom("password", "new_password", "accessToken", "X-Api-Key", "client_secret", "pin", "sid");
const values = fc.stringMatching(/^Z[a-z0-9]{6,20}Z$/);

test("a value under a secret's name goes, in every notation, and its neighbours stay", () => {
  const notations: ((name: string, value: string) => string)[] = [
    (name, value) => JSON.stringify({ [name]: `a "${value}`, city: "Oslo" }, null, 1),
    (name, value) => JSON.stringify(JSON.stringify({ [name]: `a ${value}`, city: "Oslo" })),
    (name, value) => JSON.stringify({ [name]: [value, value], city: "Oslo" }),
    (name, value) => `{${name}: 'a ${value}', city: 'Oslo'}`,
    (name, value) => `/login?${new URLSearchParams({ [name]: value, city: "Oslo" })}`,
    (name, value) => `${new URLSearchParams({ [`user[${name}]`]: value, city: "Oslo" })}`,
    (name, value) => `/go?city=Oslo&next=${encodeURIComponent(`/a?${name}=${value}`)}`,
    (name, value) => `Content-Disposition: form-data; name="${name}"\r\n\r\n${value}\r\nOslo`,
    (name, value) => `<${name}>${value}</${name}><city>Oslo</city>`,
    (name, value) => `Oslo {"${name}":"${value}`,
    (_, value) => `Cookie: a=1; b=${value}\nOslo`,
    (_, value) => `Oslo sent Bearer 1${value}`,
    (_, value) => `postgres://ann:${value}@db/Oslo`,
    (_, value) => `Oslo eyJhbGciOiJI.${value}.${value}`,
  ];
  fc.assert(
    fc.property(fc.constantFrom(...notations), names, values, (write, name, value) => {
      const shown = redact(write(name, value));
      expect(shown).not.toContain(value);
      expect(shown).toContain("Oslo");
    }),
    { seed: 16, numRuns: 600 },
  );
});

test.each([
  `SyntaxError: Unexpected token '<', "<!doctype" is not valid JSON`,
  `{"author":"Ann","passenger":"Bo","code":"E_TAKEN","token":null}`,
  "Basic information is missing at http://localhost:5173/src/App.tsx:12:5",
])("leaves %s as it is", (text) => expect(redact(text)).toBe(text));

test("takes no time to speak of on text made to be slow", () => {
  const started = performance.now();
  for (const piece of ["a", "token", "token=", '\\"', "://a:", "a.", "Bearer ", " "])
    redact(piece.repeat(16_000 / piece.length));
  expect(performance.now() - started).toBeLessThan(2_000);
});
