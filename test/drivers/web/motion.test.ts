import { expect, test } from "vitest";
import { useWeb, verified } from "../../support/web.ts";

const web = useWeb();
const LINES = Array.from({ length: 900 }, (_, line) => `<p>Line ${line}`).join("");
const CARDS = `<style>.card { height: 50px; user-select: none }</style>
  <div id=list>${["Ant", "Bee", "Cat"].map((name) => `<div><div class=card>${name}</div></div>`).join("")}</div>`;
const ORDER = "list.textContent";

/** As the libraries do: the drag begins past a threshold, and both that and each move take effect a frame later. */
const SORTING = `<script>
  let held, from, lifted, over;
  onpointerdown = ({ target, y }) => { held = target.parentNode; from = y };
  onpointermove = ({ target, y }) => {
    if (lifted) requestAnimationFrame(() => { over = target.closest("#list > *") });
    else if (held && Math.abs(y - from) > 8) requestAnimationFrame(() => { lifted = true });
  };
  onpointerup = () => over?.after(held);
</script>`;

test.each([0, 300])("a drag of %i ms gives the page its frames, and the new order is its effect", async (duration) => {
  const page = await web.show(CARDS + SORTING);
  await verified(page, [["drag", { target: "Ant", to: "Cat", duration }, /reordered/]]);
  expect(await page.evaluate(ORDER)).toBe("BeeCatAnt");
});

test("cards that change places by themselves are no effect of a drag", async () => {
  const page = await web.show(`${CARDS}<script>let pressed; onpointerdown = () => { pressed = true };
    const timer = setInterval(() => { if (pressed) { list.append(list.firstChild); clearInterval(timer) } }, 20)</script>`);
  expect((await page.call("drag", { target: "Ant", to: "Cat" })).status).toBe("unverified");
  expect(await page.evaluate(ORDER)).toBe("BeeCatAnt");
});

test("a tab behind another draws for a drag of more frames than its deadline has seconds", async () => {
  await web.show("<title>Front</title>");
  const page = await web.show(CARDS + SORTING, { background: true });
  await verified(page, [["drag", { target: "Ant", to: "Cat", duration: 1000 }]]);
  expect(await page.evaluate(ORDER)).toBe("BeeCatAnt");
});

test.each([
  ["the wheel", "", "scroll", { direction: "down" }],
  ["keys", "", "press", { keys: "pagedown pagedown" }],
  [
    "a page that scrolls in the wheel's place, a step each frame",
    `<script>let left = 0; addEventListener("wheel", (event) => { event.preventDefault(); left = 6 }, { passive: false });
    (function step() { if (left > 0) { left--; document.documentElement.scrollTop += 100 } requestAnimationFrame(step) })()</script>`,
    "scroll",
    { direction: "down" },
  ],
])("reports where a scroll by %s came to rest", async (_, script, verb, args) => {
  const page = await web.show(LINES + script);
  const { text } = await page.call(verb, args);
  const rest = await page.evaluate("new Promise((done) => setTimeout(() => done(Math.round(scrollY)), 400))");
  expect(rest).toBeGreaterThan(300);
  expect(text).toContain(`scrolled to ${rest} of`);
});

test("shows what a scroll's observers add", async () => {
  const page = await web.show(`<div style="height: 900px"></div><div id=end style="height: 900px"></div><script>
    new IntersectionObserver(([{ isIntersecting }]) => { if (isIntersecting) end.textContent = "Loaded" }).observe(end)</script>`);
  await verified(page, [["scroll", { direction: "down" }, /Loaded/]]);
});

test("a long page keeps the small bars that are declared at either end of it", async () => {
  const bar = (name: string, top: number) => `<b style="position: fixed; left: 300px; top: ${top}px">${name}</b>`;
  const page = await web.show(`${bar("First", 100)}${LINES}</p>${bar("Last", 240)}`);
  await page.evaluate("scrollTo(0, 9000)");
  const [inView] = (await page.call("snapshot")).text.split("out of view:");
  expect(inView).toMatch(/"First"[\s\S]*"Line 2\d\d"[\s\S]*"Last"/);
});

test("opening an app waits for its scripts to build the empty page", async () => {
  const page = await web.show("<title>Start</title>");
  const url = web.site.page(
    `<body><script>fetch("/api?delay=300").then(() => { document.body.innerHTML = "<button>Launch</button>" })</script>`,
  );
  await verified(page, [["open", { url }, /button "Launch"/]]);
});

test("a brief animation is skipped to its end, which the page hears of, and a countdown is left to run", async () => {
  const page = await web.show(`<style>@keyframes slide { from { transform: translateX(-300px) } }</style>
    <p id=panel hidden style="animation: slide 1400ms" onanimationend="this.append(' ready')">Panel</p>
    <p id=undo hidden style="animation: slide 6s">Undo</p>
    <button onclick="panel.hidden = undo.hidden = false">Show</button>`);
  await verified(page, [["click", { target: "Show" }, /Panel/]]);
  expect(await page.evaluate("[panel.textContent, panel.getAnimations().length, undo.getAnimations().length]")).toEqual(
    ["Panel ready", 0, 1],
  );
});
