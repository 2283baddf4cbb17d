import fc from "fast-check";
import { expect, test } from "vitest";
import { parseActivePort } from "../../../native-helper/drivers/web/endpoints.ts";
import { keyFor } from "../../../native-helper/drivers/web/keymap.ts";
import { tellable } from "../../../native-helper/drivers/web/origins.ts";
import { listeningInodes, lsofListeners, switchValues } from "../../../native-helper/drivers/web/processes.ts";

const SEEDED = { seed: 4, numRuns: 300 };

test("no port file can point the connection away from loopback", () => {
  const pieces = fc.array(
    fc.constantFrom("9222", "\n", "\r\n", "/devtools/browser", "@", "host", "/", ":", "#", "\\", "0"),
  );
  fc.assert(
    fc.property(pieces, (rest) => {
      const endpoint = parseActivePort(`9222\n${rest.join("")}`);
      expect(new URL(`ws://127.0.0.1:${endpoint?.port ?? 1}${endpoint?.path ?? ""}`).hostname).toBe("127.0.0.1");
    }),
    SEEDED,
  );
  expect(parseActivePort("9222\r\n/devtools/browser/a-1\n")).toEqual({ port: 9222, path: "/devtools/browser/a-1" });
  expect(["", "9222", "0\n/a", "99999\n/a"].map(parseActivePort)).toEqual([undefined, undefined, undefined, undefined]);
});

test("a folder with spaces is among the readings of a command line", () => {
  const folder = fc
    .array(fc.stringMatching(/^[a-z/.]{1,8}$/), { minLength: 1, maxLength: 5 })
    .map((words) => words.join(" "));
  fc.assert(
    fc.property(folder, fc.constantFrom("", " --headless", " about:blank"), (path, after) => {
      expect(switchValues(`/opt/chrome --user-data-dir=${path}${after}`, "user-data-dir")).toContain(path);
    }),
    SEEDED,
  );
});

test("only a socket that listens where loopback reaches it counts", () => {
  const row = (local: string, state: string, inode: number) =>
    `  0: ${local} 00000000:0000 ${state} 00000000:00000000 00:00000000 00000000 1000 0 ${inode} 1`;
  const table = [
    row("0100007F:2406", "0A", 1),
    row("0100007F:2406", "01", 2),
    row("0501A8C0:2406", "0A", 3),
    row("00000000:2406", "0A", 4),
  ];
  expect(listeningInodes(table.join("\n"), 9222)).toEqual(["1", "4"]);
  expect(lsofListeners("p12\nf80\nn192.168.1.5:9222\np34\nf7\nn127.0.0.1:9222\n", 9222)).toEqual([34]);
});

test("every character is typed as itself", () => {
  fc.assert(
    fc.property(fc.integer({ min: 32, max: 0xd7ff }), fc.constantFrom("linux", "darwin"), (code, platform) => {
      const key = String.fromCharCode(code % 2 ? code : 32 + (code % 95));
      expect(keyFor({ key, modifiers: [] }, platform).text).toBe(key);
    }),
    SEEDED,
  );
});

test("cmd is Command on macOS, where an edit must be named, and Control elsewhere", () => {
  expect(keyFor({ key: "a", modifiers: ["cmd"] }, "darwin")).toMatchObject({
    modifiers: 4,
    text: undefined,
    commands: ["selectAll"],
  });
  expect(keyFor({ key: "left", modifiers: ["alt", "shift"] }, "darwin").commands).toEqual([
    "moveWordLeftAndModifySelection",
  ]);
  expect(keyFor({ key: "a", modifiers: ["cmd"] }, "linux")).toMatchObject({ modifiers: 2, commands: [] });
});

test("a fact names no more of another site than its origin", () => {
  expect(tellable("https://a.test/inbox?q=1", "https://a.test/")).toBe("https://a.test/inbox?q=1");
  expect(tellable("https://b.test/callback?code=1", "https://a.test/")).toBe("https://b.test");
  expect(tellable("data:text/html,secret", "https://a.test/")).toBe("data:");
});
