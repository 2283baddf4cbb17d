import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { commandKey, commandText } from "../../native-helper/gate/commands.ts";
import { DEFAULTS, loosenedSettings } from "../../native-helper/gate/config.ts";
import { isListed } from "../../native-helper/gate/unattended.ts";
import { project } from "../support/builds.ts";

test.each([
  ["npm start", ["npm", "start", "--", "-v"], {}, true],
  ["npm start", ["npm", "starts"], {}, false],
  ["npm start", ["npm"], {}, false],
  ["npm start", ["./npm", "start"], {}, false],
  ["npm start", ["npm", "start"], { NODE_OPTIONS: "-r ./x" }, false],
  ["PORT=1 npm start", ["npm", "start"], { PORT: "1" }, true],
  ["PORT=1", ["npm", "start"], { PORT: "1" }, false],
  [["/My Apps/run"], ["/My Apps/run", "now"], {}, true],
])("allowCommands %j and %j with %j", (entry, command, env, listed) => {
  const use = { command: { command, env, cwd: "/" } };
  expect(isListed({ ...DEFAULTS, allowCommands: [entry] }, use, undefined)).toBe(listed);
  expect(isListed(DEFAULTS, use, undefined)).toBe(false);
});

test("allowFiles covers what is really inside a folder, and allowScripts only a script in a page", () => {
  const root = project();
  mkdirSync(join(root, "in"));
  symlinkSync(join(root, "in"), join(root, "link"));
  const config = { ...DEFAULTS, allowFiles: [join(root, "link")], allowScripts: ["localhost:3000"] };
  const covers = (...names: string[]) => isListed(config, { paths: names.map((name) => join(root, name)) }, undefined);
  expect([covers("in/a", "in/..b"), covers("in/a", "b"), covers("inside/a"), covers()]).toEqual([
    true,
    false,
    false,
    false,
  ]);
  expect(isListed(config, { inPage: true }, "http://localhost:3000")).toBe(true);
  expect(isListed(config, { inPage: true }, "http://localhost:3001")).toBe(false);
  expect(isListed(config, { inPage: false }, "http://localhost:3000")).toBe(false);
  expect(loosenedSettings(DEFAULTS, { ...config, allowCommands: ["sh"] }).map(([name]) => name)).toEqual([
    "allowCommands",
    "allowFiles",
    "allowScripts",
  ]);
});

test("two commands never share a card's text or a yes", () => {
  const command = fc.array(fc.string({ unit: fc.constantFrom("a", " ", '"', "\n", "\\"), maxLength: 3 }), {
    maxLength: 3,
  });
  fc.assert(
    fc.property(command, command, (a, b) => {
      const [first, second] = [a, b].map((words) => ({ command: words, cwd: "/", env: {} }));
      const same = JSON.stringify(a) === JSON.stringify(b);
      expect(commandText(first) === commandText(second)).toBe(same);
      expect(commandKey(first) === commandKey(second)).toBe(same);
    }),
    { seed: 1, numRuns: 500 },
  );
});
