import fc from "fast-check";
import { expect, test } from "vitest";
import { replyText } from "../../src/mcp/reply.ts";
import { LIMITS } from "../../src/protocol/limits.ts";
import { toResult } from "../../src/protocol/result.ts";

test("any result fits in a reply, with its status first and its next step kept", () => {
  const line = fc.tuple(fc.constantFrom("", "  "), fc.oneof(fc.nat(80), fc.nat(12_000)));
  const lines = fc.array(
    line.map(([margin, length]) => margin + "x".repeat(length)),
    { maxLength: 300, size: "max" },
  );
  const status = fc.constantFrom("ok" as const, "unverified" as const, "refused" as const);
  fc.assert(
    fc.property(status, fc.nat(20_000), lines, lines, lines, (status, length, evidence, changes, lines) => {
      const outcome = { status, summary: "s".repeat(length), evidence, changes, next: "Look first.", data: { lines } };
      const text = replyText(toResult("batch", outcome, 0));
      expect(text.length).toBeLessThanOrEqual(LIMITS.reply);
      expect([text.startsWith(status), text.includes("Look first.")]).toEqual([true, true]);
    }),
    { seed: 18, numRuns: 200 },
  );
});

test("a batch's steps all keep their verdicts, and its long reads share the rest", () => {
  const page = (name: string) => Array.from({ length: 300 }, (_, row) => `  text "${name} row ${row}"`);
  const evidence = ["1. ok: a", ...page("a"), "2. ok: b", ...page("b"), "3. failed: c", "  it stayed empty"];
  const text = replyText(toResult("batch", { status: "failed", summary: "stopped", evidence }, 0));
  expect(text).toMatch(/1\. ok.*"a row 99".*lines left out.*2\. ok.*"b row 99".*3\. failed: c\n {2}it stayed empty$/s);
});
