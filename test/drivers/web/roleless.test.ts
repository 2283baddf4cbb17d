/** Widgets that a page builds with no role. */
import { expect, test } from "vitest";
import { useWeb, verified } from "../../support/web.ts";

const web = useWeb();

test("a control that opens as the pointer comes is verified, and what took its place is not pressed", async () => {
  const control = (name: string, attribute: string) => `<div ${attribute} style="width: 99px"
    onmouseenter="firstChild.hidden = true; lastChild.hidden = false"><button style="width: 99px">${name}</button><button
    hidden style="width: 99px" onclick="pressed++">Streets</button></div>`;
  const page = await web.show(
    `${control("Layers", "aria-haspopup=true")}${control("Reply", "")}<script>var pressed = 0</script>`,
  );
  await verified(page, [["click", { target: "Layers" }, /opened as the pointer came[\s\S]*\+ button "Streets"/]]);
  expect((await page.call("click", { target: "Reply" })).text).toMatch(/^failed[\s\S]*press was stopped/);
  expect(await page.evaluate("pressed")).toBe(0);
});

function slider(shows: string): string {
  return `<p><label for=amount>Budget</label> <input id=amount readonly value="$100"></p>
    <div style="position: relative; width: 300px; height: 10px"><span id=handle tabindex=0
    style="position: absolute; left: 20%; width: 16px; height: 16px"></span></div><p>500</p><script>var value = 100;
    handle.onkeydown = ({ key }) => {
      value = Math.max(0, Math.min(500, value + ({ ArrowLeft: -50, ArrowRight: 50 }[key] ?? 0)));
      handle.style.left = value / 5 + "%";
      ${shows}
    }</script>`;
}

test("a slider's value is the number that moves with its handle", async () => {
  const page = await web.show(slider(`amount.value = "$" + value`));
  await verified(page, [
    ["set", { target: "Budget", value: 500 }],
    ["set", { target: "Budget", value: 150 }],
  ]);
  expect(await page.evaluate("value")).toBe(150);
});

test("a slider that shows no number is not verified by one that stands near it", async () => {
  const page = await web.show(slider(""));
  expect((await page.call("set", { target: "slider", value: 500 })).code).toBe("unreadable");
  expect(await page.evaluate("value")).toBe(100);
});

test("an empty drop zone goes by the words beside it, and an empty spacer is left out", async () => {
  const box = `style="height: 60px"`;
  const page = await web.show(`<h2>Open</h2><div class=lane ${box}><p draggable=true id=card>Fix it</p></div>
    <h2>Busy</h2><div class=lane ${box}></div><h2>Done</h2><div id=done ${box}></div><h2>Notes</h2><div class=gap ${box}></div>
    <script>done.ondragover = (event) => event.preventDefault(); done.ondrop = () => done.append(card)</script>`);
  expect((await page.call("snapshot")).text.match(/drop zone[^"]*/g)).toEqual([
    "drop zone beside Busy",
    "drop zone beside Done",
  ]);
  await verified(page, [["drag", { target: "Fix it", to: "drop zone beside Done" }]]);
  expect(await page.evaluate("card.parentElement.id")).toBe("done");
});

function select(face: string, take: string): string {
  return `<label>Town</label><div class=my-select id=box style="position: relative; cursor: pointer; width: 200px">${face}
    <div id=list hidden style="position: absolute; top: 100%"><p>Oslo<p>Rome</div></div><script>
    box.onclick = ({ target }) => { if (list.contains(target)) { ${take} } else list.hidden = false }</script>`;
}

test.each([
  ["a box", "<span id=face>Choose ▾</span>", "face.innerText = target.innerText + ' ▾'"],
  ["a read-only field", "<input id=face readonly>", "face.value = target.innerText"],
  ["chips and a search field", "<b id=face></b><input style='width: 50px'>", "face.innerText = target.innerText"],
])("a select that is %s takes its choice in one call", async (_, face, take) => {
  const page = await web.show(select(face, `${take}; list.hidden = true`));
  await verified(page, [["set", { target: "Town", value: "Rome" }]]);
  expect(await page.evaluate("face.value ?? face.innerText")).toMatch(/^Rome/);
  const deaf = await web.show(select(face, ""));
  expect((await deaf.call("set", { target: "Town", value: "Rome" })).status).toBe("failed");
});

test("set does not press a clickable that is no select", async () => {
  const page = await web.show(`<div class=select-none style="cursor: pointer" onclick="remove()">Archive</div>`);
  expect((await page.call("set", { target: "Archive", value: "Rome" })).code).toBe("unsupported");
});
