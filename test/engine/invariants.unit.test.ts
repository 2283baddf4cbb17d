import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Call } from "../../native-helper/call.ts";
import { NoiseModel } from "../../native-helper/engine/action/noise/model.ts";
import { Queues } from "../../native-helper/engine/apps/queues.ts";
import { diffSnapshots } from "../../native-helper/engine/tree/diff.ts";
import { paginate } from "../../native-helper/engine/tree/outline.ts";
import { WindowTree } from "../../native-helper/engine/tree/window-tree.ts";
import { LIMITS } from "../../src/protocol/limits.ts";
import { walk } from "../../src/protocol/node.ts";

const seeded = { seed: 11, numRuns: 300 };
const place: any = { window: { id: "1", kind: "window", app: { id: "a" } } };
const node = (key: string, role: string, name: string, children: any[] = []): any => ({ key, role, name, children });
const scene = (...children: any[]): any => ({
  trees: [new WindowTree(place, node("root", "window", "W", children))],
  handles: [place],
  at: 0,
});

describe("telling an effect from a clock", () => {
  /** Plays a ticker through an action with no effect, and asks as the engine does until it has an answer. */
  function verdictOnTicker(period: number, phase: number, sent: number) {
    const history = new NoiseModel();
    let tick = phase;
    const playUntil = (time: number) => {
      for (; tick <= time; tick += period) history.note("clock", tick, tick >= sent, 0);
    };
    playUntil(sent);
    let now = tick;
    for (;;) {
      playUntil(now);
      const trust = history.stability("clock", { read: sent, sent, promptUntil: sent + 400 }, now);
      if (typeof trust === "string") return trust;
      now = Math.min(trust, tick);
    }
  }

  test("nothing that ticks at least once a second is ever trusted, even on first contact", () => {
    fc.assert(
      fc.property(
        fc.integer({ min: 10, max: 1000 }),
        fc.double({ min: 0, max: 1, noNaN: true }),
        fc.integer({ min: 0, max: 8000 }),
        (period, share, sent) => {
          expect(verdictOnTicker(period, period * share, sent)).toBe("noise");
        },
      ),
      seeded,
    );
  });

  test("nor is a slower poller that has been seen twice", () => {
    fc.assert(
      fc.property(fc.integer({ min: 1000, max: 5000 }), fc.integer({ min: 1, max: 9000 }), (period, wait) => {
        expect(verdictOnTicker(period, 0, period + wait)).toBe("noise");
      }),
      seeded,
    );
  });

  test("what changed between the read and the input is not its effect", () => {
    const history = new NoiseModel();
    history.note("label", 9000, true, 0);
    for (const sent of [9010, 9400])
      expect(history.stability("label", { read: 8990, sent, promptUntil: sent + 150 }, sent + 20)).toBe("noise");
  });

  test("a clock that stalls is still a clock, until only actions change it", () => {
    const history = new NoiseModel();
    let now = 0;
    const after = (gap: number) => {
      now += gap;
      history.note("clock", now, true, 0);
      return history.stability("clock", { read: now - 20, sent: now - 10, promptUntil: now + 150 }, now + 10);
    };
    for (; now < 1000; now += 100) history.note("clock", now, false, 0);
    expect([1200, 500, 300, 2000].map(after)).toEqual(["noise", "noise", "noise", "noise"]);
    expect(Array(10).fill(1200).map(after).at(-1)).toBe("stable");
  });

  test("a change to something that has kept still is trusted at once, also in quick succession", () => {
    const history = new NoiseModel();
    for (let sent = 2000; sent < 4000; sent += 20) {
      history.note("display", sent + 2, true, 0);
      expect(history.stability("display", { read: sent, sent, promptUntil: sent + 150 }, sent + 10)).toBe("stable");
    }
  });
});

describe("trees", () => {
  test("a cycle and a chain 20,000 deep both end, with no node twice", () => {
    const top = node("top", "list", "Top");
    let last = top;
    for (let depth = 0; depth < 20_000; depth++) {
      last.children.push(top, node(`n${depth}`, "list", `Level ${depth}`));
      last = last.children[1];
    }
    const keys = [...walk(new WindowTree(place, top).root)].map(({ key }) => key);
    expect(new Set(keys).size).toBe(keys.length);
    expect(keys.length).toBeGreaterThan(LIMITS.depth);
  });

  test("a password's value is dropped even if a driver hands it over", () => {
    const view = new WindowTree(
      place,
      node("root", "window", "W", [{ ...node("p", "textbox", "PIN"), password: true, value: "1234" }]),
    );
    expect(JSON.stringify(view.root)).not.toContain("1234");
  });

  test("a list that is rebuilt as it was has not changed, and one that is sorted has", () => {
    const list = (prefix: string, names: string[]) =>
      scene(
        node(
          "list",
          "list",
          "L",
          names.map((name) => node(prefix + name, "listitem", name)),
        ),
      );
    expect(diffSnapshots(list("x", ["a", "b"]), list("y", ["a", "b"]))).toEqual([]);
    expect(diffSnapshots(list("x", ["a", "b"]), list("y", ["b", "a"]))).not.toEqual([]);
    expect(diffSnapshots(list("x", ["a", "b"]), list("x", ["b", "a"]))).not.toEqual([]);
  });
});

test("pages hold every line once, in order, each within the budget", () => {
  fc.assert(
    fc.property(
      fc.array(
        fc.integer({ min: 1, max: 3000 }).map((length) => "x".repeat(length)),
        { maxLength: 40 },
      ),
      (lines) => {
        const all: string[] = [];
        for (let page = 1, more = true; more; page++) {
          const shown = paginate(lines, page);
          expect(shown.lines.join("\n").length).toBeLessThanOrEqual(LIMITS.page);
          all.push(...shown.lines);
          more = shown.more;
        }
        expect(all).toEqual(lines);
      },
    ),
    seeded,
  );
});

describe("calls", () => {
  test("one that has ended can send nothing", () => {
    const parent = new Call(1000);
    const child = parent.child(1000);
    parent.end();
    expect(() => child.markSent()).toThrow();
    expect([child.sent, parent.sent]).toEqual([false, false]);
  });

  test("one that gives up waiting does not let the next overtake", async () => {
    const queues = new Queues();
    const order: string[] = [];
    const [first, impatient, last] = [new Call(5000), new Call(5), new Call(5000)];
    const ran = await Promise.allSettled([
      queues.hold("app", first, () => first.sleep(50).then(() => order.push("first"))),
      queues.hold("app", impatient, async () => order.push("impatient")),
      queues.hold("app", last, async () => order.push("last")),
    ]);
    for (const call of [first, last]) call.end();
    expect(order).toEqual(["first", "last"]);
    expect(ran[1]).toMatchObject({ reason: { code: "timeout" } });
  });
});
