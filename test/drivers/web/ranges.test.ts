/** Ratings and sliders that say little or nothing of themselves. */
import { expect, test } from "vitest";
import { type Page, useWeb, verified } from "../../support/web.ts";

const web = useWeb();

/** Its stars light up under the pointer, and show the score again a moment after it has left. */
function rating({ onClick = "score = at", start = 0, lit = "full" } = {}): Promise<Page> {
  return web.show(`<style>i { display: inline-block; width: 24px; height: 24px; cursor: pointer }</style>
    <div>Score <span class=rating id=box>${"<i></i>".repeat(5)}</span></div><script>var score = ${start};
    const stars = [...box.children];
    const light = (count) => stars.forEach((star, at) => {
      star.className = at + 1 <= count ? "star ${lit}" : at < count ? "star half" : "star";
    });
    stars.forEach((star, index) => {
      const at = index + 1;
      star.onmouseenter = () => light(at);
      star.onclick = (event) => { ${onClick} };
    });
    box.onmouseleave = () => setTimeout(() => light(score), 150);
    light(score)</script>`);
}

test("stars with no role take a number, also the highest from none and a lower one", async () => {
  const page = await rating({ onClick: "score = event.offsetX > 12 ? at : at - 0.5" });
  for (const value of [5, 2, 4]) {
    await verified(page, [["set", { target: "Score", value }]]);
    expect(await page.evaluate("score")).toBe(value);
  }
  expect((await page.call("set", { target: "Score", value: 2.5 })).status).toBe("refused");
});

test("stars that only light up under the pointer are not taken for a score", async () => {
  const page = await rating({ start: 2, onClick: `event.target.append(document.createElement("u"))` });
  expect((await page.call("click", { target: "star #5" })).status).toBe("unverified");
  await page.call("hover", { target: "star #4" });
  expect((await page.call("set", { target: "Score", value: 4 })).text).toMatch(/^failed.*it is at "?2/);
});

test.each([
  ["half a star", { onClick: "score = at - 0.5" }, 1],
  ["a first star whose look may be that of a half", { lit: "gold" }, 1],
  ["stars that all look the same and do not say how", { lit: "gold" }, 5],
])("the score is unknown with %s", async (_, options, value) => {
  const page = await rating(options);
  expect((await page.call("set", { target: "Score", value })).code).toBe("unreadable");
});

test("a line of different icons is no rating", async () => {
  const icon = (name: string): string => `<i class=${name} style="padding: 9px; cursor: pointer"></i>`;
  const page = await web.show(`<div class=rating-actions>${["like", "flag", "trash"].map(icon).join("")}</div>`);
  expect((await page.call("snapshot")).text).toMatch(/^(?!.*slider).*trash/s);
});

const TRACK = `style="position: relative; width: 400px; height: 6px; margin: 20px"`;
const KNOB = "width: 12px; height: 12px";
const ARROWS = "value += { ArrowLeft: -10, ArrowRight: 10 }[event.key] ?? 0";

test("a handle of no size is reached by the knob that hangs on it", async () => {
  const page = await web.show(`<div ${TRACK}><div role=slider aria-label=Load aria-valuenow=10 tabindex=0
    style="position: absolute; left: 10%" onkeydown="${ARROWS}; this.ariaValueNow = value"><div
    style="position: absolute; ${KNOB}"></div></div></div><script>var value = 10</script>`);
  await verified(page, [["set", { target: "Load", value: 40 }]]);
  expect(await page.evaluate("value")).toBe(40);
});

test("a handle with no role may ride in a box with its tooltip", async () => {
  const page = await web.show(`Load <div ${TRACK}><div id=box style="position: absolute; left: 10%"><div><div tabindex=0
    style="${KNOB}" onkeydown="${ARROWS}; box.style.left = value + '%'; tip.textContent = value"></div></div><b id=tip
    hidden>10</b></div></div><script>var value = 10</script>`);
  await verified(page, [["set", { target: "Load", value: 40 }]]);
  expect(await page.evaluate("value")).toBe(40);
});

function keyless(start: number): Promise<Page> {
  return web.show(`Load <div id=box aria-valuetext=${start} aria-valuemin=0 aria-valuemax=200><div ${TRACK}><div id=knob
    tabindex=0 style="position: absolute; left: 10%; ${KNOB}"></div></div></div><script>var value = ${start};
    knob.onmousedown = (down) => {
      const from = value;
      onmousemove = ({ clientX }) => {
        value = Math.round(from + (clientX - down.clientX) / 2);
        box.ariaValueText = value;
        knob.style.left = value / 2 + "%";
      };
      onmouseup = () => { onmousemove = null };
    }</script>`);
}

test("a slider that takes no keys is dragged", async () => {
  const page = await keyless(20);
  for (const value of [133, 7]) {
    await verified(page, [["set", { target: "Load", value }]]);
    expect(await page.evaluate("value")).toBe(value);
  }
});

test("a slider whose handle is not where its value would be is left alone", async () => {
  const page = await keyless(180);
  await page.evaluate(`Object.assign(knob, { role: "slider", ariaLabel: "Load", ariaValueNow: 180 }).id`);
  expect((await page.call("set", { target: "Load", value: 50 })).status).toBe("failed");
  expect(await page.evaluate("value")).toBe(180);
});

test("a value that keys have left out of date is not believed", async () => {
  const page = await keyless(20);
  await page.evaluate(`void (knob.onkeydown = ({ key }) => {
    value += key === "ArrowRight" ? 2 : -2;
    knob.style.left = value / 2 + "%";
  })`);
  await verified(page, [["set", { target: "Load", value: 80 }]]);
  expect(await page.evaluate("value")).toBe(80);
  await page.evaluate(`knob.onkeydown({ key: "ArrowRight" })`);
  const { text } = await page.call("snapshot");
  expect(text).toMatch(/slider "Load" e\d+ \(0 to 200\)/);
});

test("a handle is not dragged where that would press a control around it", async () => {
  const page = await keyless(20);
  await page.evaluate(`var presses = 0;
    const around = Object.assign(document.createElement("div"), { role: "button", ariaLabel: "Delete" });
    around.onclick = () => presses++;
    box.before(around);
    around.append(box)`);
  const { status } = await page.call("set", { target: "slider", value: 133 });
  expect([status, await page.evaluate("[presses, value]")]).toEqual(["failed", [0, 20]]);
});
