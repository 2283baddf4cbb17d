import { expect, test } from "vitest";
import { useWeb } from "../../support/web.ts";

const web = useWeb();
const FORM = `<input id=who aria-label=Name><input id=town aria-label=Town>
<button onclick="added.push(who.value); this.after(who.value + ' of ' + town.value)">Add</button><script>var added = []</script>`;
const job = (name: string) => [
  { verb: "type", target: "Name", text: name },
  { verb: "type", target: "Town", text: `${name}ton` },
  { verb: "click", target: "Add" },
];

async function start() {
  const [page, agent] = [await web.show(FORM), await web.deskhand.connect()];
  const call = async (verb: string, args: object) =>
    (await agent.call(verb, { app: web.browser.app, timeout: 50_000, ...args })).text;
  return { page, call };
}

test("a batch that repeats earlier steps is offered a recipe once, and the range offered does the job", async () => {
  const { page, call } = await start();
  expect(await call("batch", { steps: job("Ann") })).not.toContain("recipe");
  await call("click", { target: "Add" });
  const range = /recipe save .*range "([\d-]+)"/.exec(await call("batch", { steps: job("Bo") }))?.[1];
  expect(range).toBe("5-7");
  expect(await call("batch", { steps: job("Cy") })).not.toContain("recipe");
  await call("recipe", { action: "save", name: "Add one", range, params: { name: "Bo", town: "Boton" } });
  await call("recipe", { action: "run", name: "Add one", params: { name: "Di", town: "Derby" } });
  expect(await page.evaluate("added")).toEqual(["Ann", "Ann", "Bo", "Cy", "Di"]);
});

test("single calls are offered it as their second round begins, and one step repeated is no job", async () => {
  const { page, call } = await start();
  const replies: string[] = [];
  const again = Array.from({ length: 6 }, () => ({ verb: "click", target: "Add" }));
  for (const { verb, ...args } of [...job("Ann"), ...job("Bo"), ...again]) replies.push(await call(verb, args));
  expect(replies.flatMap((text, index) => (text.includes("recipe save") ? [index + 1] : []))).toEqual([4]);
  expect(replies[3]).toContain('went on with: 2. type textbox "Town"; 3. click button "Add"\n');
  const range = /range "([\d-]+)"/.exec(replies[3])?.[1];
  await call("recipe", { action: "save", name: "Add again", range, params: { name: "Ann", town: "Annton" } });
  await call("recipe", { action: "run", name: "Add again", params: { name: "Di", town: "Derby" } });
  expect(await page.evaluate("added.at(-1)")).toBe("Di");
});

test("an earlier job ends where another page was opened, so a short one is not offered with the next one's steps", async () => {
  const { call } = await start();
  const [first, second] = [web.site.page(FORM), web.site.page(`${FORM}<p>Other</p>`)];
  await call("open", { url: first });
  await call("batch", { steps: job("Ann") });
  await call("open", { url: second });
  for (const { verb, ...args } of job("Bo")) await call(verb, args);
  expect(await call("open", { url: first })).not.toContain("went on with");
  expect(await call("open", { url: second })).toMatch(/went on with: 6\. type .*; 8\. click button "Add"\n/);
});
