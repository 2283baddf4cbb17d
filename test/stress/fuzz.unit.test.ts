/** Every parser of our own, fed with damaged copies of good input. Each gives a value or its own kind of refusal. */
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Duplex } from "node:stream";
import { setImmediate as turn } from "node:timers/promises";
import fc from "fast-check";
import { parse as parseToml } from "smol-toml";
import { afterAll, expect, test } from "vitest";
import { parseDevices } from "../../native-helper/drivers/android/adb.ts";
import { parseHierarchy } from "../../native-helper/drivers/android/hierarchy.ts";
import { parseStatus } from "../../native-helper/drivers/android/status.ts";
import { findPng, parseDestination } from "../../native-helper/drivers/common/phone/phone.ts";
import { parseSimulators } from "../../native-helper/drivers/ios/simctl.ts";
import { parseTree } from "../../native-helper/drivers/ios/tree.ts";
import { parseEntry } from "../../native-helper/drivers/linux/apps/entries.ts";
import { isBoundTo } from "../../native-helper/drivers/linux/input/shortcuts.ts";
import { actionName } from "../../native-helper/drivers/macos/ax/attributes.ts";
import { configFile } from "../../native-helper/gate/config.ts";
import { isNeverOffered, originListed, originOf } from "../../native-helper/gate/origins.ts";
import { parseRange } from "../../native-helper/recipes/range.ts";
import { RecipeStore } from "../../native-helper/recipes/store/store.ts";
import { fill, mark } from "../../native-helper/recipes/store/template.ts";
import { flagOf, parseInvocation } from "../../src/cli/arguments.ts";
import { withJsonEntry } from "../../src/connect/json-entry.ts";
import { withTomlEntry } from "../../src/connect/toml-entry.ts";
import { CATALOG } from "../../src/protocol/catalog.ts";
import { Problem } from "../../src/protocol/errors.ts";
import { parseKeys } from "../../src/protocol/keys.ts";
import { method, notice } from "../../src/protocol/messages.ts";
import { parseTarget } from "../../src/protocol/target.ts";
import { parseArgs, VERBS, type VerbName } from "../../src/protocol/verbs.ts";
import { Peer } from "../../src/shared/peer.ts";
import { xmlDump, xmlNode } from "../drivers/phones/standin/android-system.ts";

const SEEDED = { seed: 9, numRuns: 400 };
const home = mkdtempSync(join(tmpdir(), "deskhand-test-"));
afterAll(() => rmSync(home, { recursive: true, force: true }));

const anyText = fc.string({ unit: "binary", maxLength: 12 });
const junk = fc.oneof(
  fc.constantFrom(..."\"'\\{}[]<>:,=#@%/ \t\r\n\0\ud800", "", "{{", "null", "-1", "1e999", "__proto__", "constructor"),
  anyText,
);

/** The sample with up to four stretches replaced, and sometimes cut short. */
function damaged(sample: string) {
  const edit = fc.tuple(fc.nat(sample.length), fc.nat(8), junk);
  const end = fc.option(fc.nat(sample.length), { nil: undefined, freq: 2 });
  return fc
    .tuple(fc.array(edit, { maxLength: 4 }), end)
    .map(([edits, length]) =>
      edits.reduce((text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut), sample).slice(0, length),
    );
}

function stored<T>(path: string, read: () => T) {
  return (text: string) => {
    writeFileSync(join(home, path), text);
    return read();
  };
}

const frame = { x: 0, y: 0, width: 400, height: 800 };
const values = new Map([["v", "a/b"]]);
const RECIPE = {
  version: 1,
  app: "Notes",
  params: { v: { default: "a" } },
  steps: [
    { verb: "type", target: 'row "{{v}}" > textbox', text: "{{v}}", expect: { value: "{{v}}" } },
    { verb: "press", keys: "cmd+s" },
    { verb: "click", target: "menu:File > Close", modifiers: ["alt"] },
  ],
};
new RecipeStore(home).put("sample", RECIPE as any);

const PARSERS: [name: string, parse: (text: string) => unknown, sample: string][] = [
  ["a target", parseTarget, 'row "Invoice \\"7\\"" > button "Delete" #2'],
  ["a menu path", parseTarget, 'menu:File > "Save > As"'],
  ["a point", parseTarget, "s3@120,340"],
  ["keys", parseKeys, "cmd+shift+s ctrl++ enter"],
  ["a range", (text) => parseRange(text, 50), "3-19"],
  ["a template", (text) => fill({ target: text, url: text }, values), 'link "{{v}} {{{{"'],
  ["a URL with a parameter", (text) => mark(text, "url", values), "https://example.com/p?q=a%2Fb&r=a/b"],
  ["a recipe's file", stored("recipes/sample.json", () => new RecipeStore(home).get("sample")), JSON.stringify(RECIPE)],
  [
    "config.json",
    stored("config.json", () => configFile(home).read()),
    '\ufeff{ // mine\r\n "allowApps": ["*"], "foreground": "Ask", "approvalTimeoutSec": 30, }',
  ],
  [
    "an origin",
    (text) => [originOf(text), isNeverOffered(text), originListed([text], "https://example.com")],
    "view-source:https://ann:x@example.com:8443/a?b#c",
  ],
  [
    "a desktop entry",
    (text) => parseEntry("a", text),
    "[Desktop Entry]\nType=Application\nName=A\\sB\nExec=\"/opt/a b\" --x 'y' %U\nCategories=IDE;\n",
  ],
  ["a menu item's shortcut", (text) => isBoundTo(text, parseKeys("ctrl+s")[0]), "s;<Alt>f:s;<Primary>s"],
  ["a macOS action", actionName, "Name:show details\nTarget:0x0\nSelector:(null)"],
  ["adb devices", parseDevices, "* daemon started\nList of devices attached\nemulator-5554 device model:Pixel_9\n"],
  [
    "dumpsys window",
    parseStatus,
    `ro.build.version.sdk=36\nDisplay: mDisplayId=0\n cur=1200x2400\nmCurrentFocus=Window{1a u0 a.b/.C}
    type=ime frame=[0,1][2,3] visible=true\n Window #0 Window{1a u0 a.b/.C}:\n package=a.b\n ty=APPLICATION\ndeskhand-end`,
  ],
  [
    "uiautomator dump",
    parseHierarchy,
    xmlDump(xmlNode({ clickable: true }, xmlNode({ text: "a & b", class: "android.widget.EditText", password: true }))),
  ],
  ["a phone's URL or package", parseDestination, "shop://orders/7?a=b"],
  [
    "a PNG in a tool's output",
    (text) => findPng(Buffer.from(text, "latin1")),
    `oops\x89PNG\r\n\x1a\n${"\0".repeat(24)}IENDabcd`,
  ],
  [
    "simctl list",
    parseSimulators,
    JSON.stringify({
      devices: { "SimRuntime.iOS-17-4": [{ udid: "1", name: "A", state: "Booted", isAvailable: true }] },
    }),
  ],
  [
    "a simulator's tree",
    (text) => parseTree(text, "axe"),
    JSON.stringify([{ AXLabel: "A", frame, children: [{ type: "Switch", AXValue: "1", frame, children: [] }] }]),
  ],
];

function outcomeOf(parse: () => unknown): unknown {
  try {
    parse();
    return "read";
  } catch (error) {
    return error instanceof Problem && error.code !== "internal" && error.message ? "refused" : error;
  }
}

test.each(PARSERS)("%s is read or refused, however it is damaged", (_, parse, sample) => {
  expect(parse(sample)).toBeTruthy();
  fc.assert(
    fc.property(damaged(sample), (text) => {
      expect(["read", "refused"]).toContain(outcomeOf(() => parse(text)));
    }),
    SEEDED,
  );
});

// Backtracking or recursion would show as a timeout or as a RangeError.
test.each(PARSERS)("%s is read or refused with 100 KB of one thing in it", { timeout: 30_000 }, (_, parse, sample) => {
  for (const unit of [" ", "a", "1", '"', "\\", "[", "{{", "<a>", "\n"]) {
    for (const at of [0, sample.length >> 1, sample.length - 1]) {
      const text = sample.slice(0, at) + unit.repeat(100_000 / unit.length) + sample.slice(at);
      expect(["read", "refused"], `${unit} at ${at}`).toContain(outcomeOf(() => parse(text)));
    }
  }
});

test("any JSON is a verb's arguments or is refused", () => {
  const calls = fc.constantFrom(...(Object.keys(VERBS) as VerbName[])).chain((verb) => {
    const names = fc.constantFrom(...Object.keys(VERBS[verb].schema.shape), "constructor");
    return fc.tuple(fc.constant(verb), fc.dictionary(names, fc.jsonValue()));
  });
  fc.assert(
    fc.property(calls, ([verb, args]) => {
      expect(["read", "refused"]).toContain(outcomeOf(() => parseArgs(verb, args)));
    }),
    SEEDED,
  );
});

test("any words are a command line or are refused, and text after -- or = is text", () => {
  const lines = fc.constantFrom(...CATALOG).chain((entry) => {
    const flag = fc.constantFrom(...Object.keys(entry.inputSchema.properties ?? {}).map(flagOf), "--", "--json");
    const word = fc.oneof(
      flag,
      junk,
      fc.json(),
      fc.tuple(flag, junk).map((parts) => parts.join("=")),
    );
    return fc.tuple(fc.constant(entry), fc.array(word, { maxLength: 7 }));
  });
  const type = CATALOG.find(({ name }) => name === "type") as (typeof CATALOG)[0];
  fc.assert(
    fc.property(lines, fc.oneof(junk, fc.constant("--json")), ([entry, words], text) => {
      expect(["read", "refused"]).toContain(outcomeOf(() => parseInvocation(entry, words)));
      expect(parseInvocation(type, ["App", "--", text]).args).toEqual({ app: "App", text });
      expect(parseInvocation(type, ["App", `--text=${text}`]).args).toEqual({ app: "App", text });
    }),
    SEEDED,
  );
});

test("a TOML file, however damaged, is refused or changed in our table alone", () => {
  const sample = `# mine\r\nnote = """\n[mcp_servers.x]\n"""\n[mcp_servers.deskhand] # ours\nenv.A = "1"\n\n# next\n[mcp_servers.other]\nargs = [\n  ["a"],\n]\n`;
  const others = (text: string) => {
    const { mcp_servers: { deskhand: _, ...servers } = {}, ...rest } = parseToml(text) as any;
    return JSON.stringify([servers, rest]);
  };
  let edits = 0;
  fc.assert(
    fc.property(damaged(sample), fc.constantFrom({ command: "x" }, undefined), (text, fields) => {
      let edited: string;
      try {
        edited = withTomlEntry(text, "mcp_servers", "deskhand", fields && (() => fields));
      } catch (error: any) {
        return void expect(error.message).toMatch(/on line \d+|written inline/);
      }
      edits++;
      expect([others(edited), (parseToml(edited) as any).mcp_servers?.deskhand?.command]).toEqual([
        others(text),
        fields?.command,
      ]);
    }),
    SEEDED,
  );
  expect(edits).toBeGreaterThan(40);
});

test("a client's JSON file, however damaged, is refused with a line or gets our entry once", () => {
  fc.assert(
    fc.property(damaged('// mine\n{ "servers": { "other": { "args": [], "env": {} }, /* x */ }, "a": 1 }'), (text) => {
      const add = (to: string) => withJsonEntry(to, "servers", "deskhand", () => ({ command: "x" }));
      let edited: string;
      try {
        edited = add(text);
      } catch (error: any) {
        return void expect(error.message).toMatch(/line \d+/);
      }
      expect([edited.includes('"deskhand"'), add(edited)]).toEqual([true, edited]);
    }),
    SEEDED,
  );
});

function wire() {
  const written: Buffer[] = [];
  const socket = new Duplex({ read() {}, write: (chunk, _, done) => done(void written.push(chunk)) });
  return { socket, written, peer: new Peer(socket as Socket) };
}

test("messages arrive whole and in order, wherever the stream is cut into chunks", async () => {
  const note = notice<unknown>("note");
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.oneof(fc.jsonValue(), junk), { maxLength: 5 }),
      fc.infiniteStream(fc.nat(9)),
      async (sent, sizes) => {
        const [from, to] = [wire(), wire()];
        const heard: unknown[] = [];
        to.peer.on(note, (params) => heard.push(params));
        for (const params of sent) from.peer.notify(note, params);
        await turn();
        for (let bytes = Buffer.concat(from.written); bytes.length > 0; ) {
          const size = 1 + sizes.next().value;
          to.socket.push(bytes.subarray(0, size));
          bytes = bytes.subarray(size);
        }
        await turn();
        expect(JSON.stringify(heard)).toBe(JSON.stringify(sent));
      },
    ),
    { ...SEEDED, numRuns: 150 },
  );
});

test("a damaged message ends its connection or is passed over, and never throws", async () => {
  const echo = method<unknown, unknown>("echo");
  const samples = ['{"id":1,"method":"echo","params":[1]}', '{"id":1,"error":{"code":"stale","message":"m"}}'];
  await fc.assert(
    fc.asyncProperty(fc.oneof(...samples.map(damaged), fc.json()), async (line) => {
      const { socket, written, peer } = wire();
      peer.serve(echo, (params) => params);
      peer.request(echo, null).catch(() => {});
      socket.push(`${line}\n{"id":77,"method":"echo","params":"still here"}\n`);
      await turn();
      expect(socket.destroyed || written.join("").includes('{"id":77,"reply":"still here"}')).toBe(true);
    }),
    SEEDED,
  );
});
