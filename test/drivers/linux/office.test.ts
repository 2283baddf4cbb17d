/** LibreOffice. The file that it saves is the truth. */
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { PATIENTLY, type Stage, startStage } from "./support.ts";

const NO_TIPS = `<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Misc"><prop oor:name="ShowTipOfTheDay"><value>false</value></prop></item>
</oor:items>`;
const cell = (text: string) =>
  `<table:table-cell office:value-type="string"><text:p>${text}</text:p></table:table-cell>`;
const rows = Array.from(
  { length: 200 },
  (_, at) =>
    `<table:table-row ${at === 4 ? 'table:visibility="filter"' : ""}>${cell(`Item ${at + 1}`)}${cell(`Note ${at + 1}`)}</table:table-row>`,
);
const spaces = ["office", "table", "text"].map(
  (name) => `xmlns:${name}="urn:oasis:names:tc:opendocument:xmlns:${name}:1.0"`,
);
const SHEET = `<?xml version="1.0" encoding="UTF-8"?>
<office:document ${spaces.join(" ")} office:version="1.3" office:mimetype="application/vnd.oasis.opendocument.spreadsheet">
<office:body><office:spreadsheet><table:table table:name="Stock">${rows.join("")}</table:table></office:spreadsheet></office:body>
</office:document>`;

const foreground = true;
let stage: Stage;
let path: string;

const call = (verb: string, args: object = {}) => stage.deskhand.call(verb, { app: "Calc", timeout: 60_000, ...args });

async function verified(verb: string, args: object) {
  const reply = await call(verb, args);
  expect(reply.status, reply.text).toBe("verified");
  return reply.text;
}

const table = async () => (await call("snapshot", { target: "table" })).text;

async function saved(text: string) {
  await call("press", { keys: "cmd+s", foreground });
  await expect.poll(() => readFileSync(path, "utf8")).toContain(text);
  await expect.poll(() => readFileSync(path, "utf8")).toContain("</office:document>");
  return readFileSync(path, "utf8");
}

beforeAll(async () => {
  stage = await startStage();
  const profile = join(stage.folder, "profile");
  mkdirSync(join(profile, "user"), { recursive: true });
  writeFileSync(join(profile, "user/registrymodifications.xcu"), NO_TIPS);
  path = join(stage.folder, "stock.fods");
  writeFileSync(path, SHEET);
  stage.desktop.launch("soffice", [`-env:UserInstallation=file://${profile}`, "--norestore", "--nologo", path], {
    HOME: stage.folder,
    SAL_USE_VCLPLUGIN: "gtk3",
  });
  await vi.waitUntil(async () => (await call("snapshot")).text.includes('"Item 1"'), {
    ...PATIENTLY,
    timeout: 150_000,
  });
  await call("window", { action: "resize", width: 700, height: 500 });
});
afterAll(() => stage.stop());

test("a snapshot has one menu bar, the status bar and no row that a filter hides", async () => {
  const { text } = await call("snapshot");
  expect(text).toMatch(/^ok: .* in LibreOffice\n/);
  expect(text.match(/menubar/g)).toHaveLength(1);
  expect(text).toContain("Sheet 1 of 1");
  expect(text.match(/Item [456]\b/g)).toEqual(["Item 4", "Item 6"]);
});

test("text with no target goes into the current cell", async () => {
  await verified("click", { target: "D3", foreground });
  expect(await verified("type", { text: "Spare", foreground })).toContain('into cell "D3"');
  await saved("Spare");
});

test("numbers, formulas and text arrive once, and an error is not taken for an empty cell", async () => {
  await verified("type", { target: "C1", text: "350.50" });
  await verified("type", { target: "C2", text: "=3+4", foreground });
  await verified("type", { target: "C2", text: "7" });
  expect(await verified("type", { target: "C3", text: "Grüße", submit: true, foreground })).toContain('= "C4"');
  await verified("type", { target: "D1", text: "=1/0", foreground });
  expect(await table()).toContain('"=1/0"');
  expect((await call("snapshot", { target: "table", format: "table" })).text).toMatch(/Item 1.*Note 1.*350\.5/);
  expect(await verified("type", { target: "D1", text: "", foreground })).toContain("real keys");
  const file = await saved("Grüße");
  expect(file).toContain('office:value="350.5"');
  expect(file).toContain('office:value="7"');
  expect(file).not.toContain("table:formula");
});

test("a formula is read back, and so is a figure that is shown rounded", async () => {
  await verified("type", { target: "E1", text: "=sum(C1:C2)", foreground });
  // Neither the start of the formula nor its result changes.
  await verified("type", { target: "E1", text: "=sum(C1:D2)", foreground });
  expect((await call("type", { target: "E1", text: "=SUM(C1:C2", foreground })).status).not.toBe("verified");
  expect(await verified("type", { target: "E4", text: "=SUM(C1:C2)/0", foreground })).toContain('"=SUM(C1:C2)/0"');
  await verified("type", { target: "E2", text: "=max(C2,1)", foreground });
  await verified("type", { target: "E2", text: "=C2", foreground });
  await verified("type", { target: "E2", text: "0.12345678901234" });
  // The app closes the bracket, so the cell holds another formula than was typed.
  expect((await call("type", { target: "E3", text: "=ABS(C2", foreground })).status).not.toBe("verified");
});

test("formulas that end in an error are seen, also where no call has named their cells", async () => {
  await verified("type", { target: "E6", text: "=2/0", foreground });
  await verified("click", { target: "E6:E8" });
  // The app enables this item only as its submenu opens.
  expect((await call("click", { target: "menu:Sheet > Fill Cells > Fill Down" })).status).toMatch(/verified$/);
  await expect.poll(async () => (await table()).match(/"=2\/0"/g)).toHaveLength(3);
});

test("emptying a cell while everything is selected empties that cell alone", async () => {
  await verified("click", { target: "menu:Edit > Select All" });
  await verified("type", { target: "B2", text: "", foreground });
  expect((await table()).match(/Note [123]\b/g)).toEqual(["Note 1", "Note 3"]);
  await verified("type", { target: "D2", text: "8642" });
  expect((await saved("8642")).match(/Note [123]</g)).toEqual(["Note 1<", "Note 3<"]);
});

test("the current cell is empty as soon as it has been emptied, alone or in a range", async () => {
  await verified("click", { target: "A8" });
  expect(await verified("press", { keys: "delete", foreground })).toMatch(/cell "A8" e\d+ = ""/);
  await verified("click", { target: "A12:B13" });
  await verified("press", { keys: "delete", foreground });
  expect((await table()).match(/Item (8|1[1-4])\b/g)).toEqual(["Item 11", "Item 14"]);
});

test("a cell is clicked, a shortcut is pressed and the sheet is scrolled in the background", async () => {
  const mine = await stage.userWindow();
  const before = await stage.userState();
  expect(await verified("click", { target: "A3" })).toContain('= "A3"');
  await verified("press", { keys: "cmd+b", expect: { target: 'button "Bold"', value: true } });
  expect(await verified("scroll", { direction: "down" })).toContain("the scroll bar moved");
  expect(await table()).not.toContain('"Item 1"');
  expect(await stage.userState()).toEqual(before);
  mine.child.kill();
});

test("a range is selected in the background, read out of view, and takes keys", async () => {
  const mine = await stage.userWindow();
  const before = await stage.userState();
  await verified("click", { target: "A150:B160", expect: { target: 'textbox "A150:B160"', timeout: 50_000 } });
  expect((await call("click", { target: "A150:B900" })).code).toBe("needs-foreground");
  await verified("click", {
    target: "A150:B900",
    foreground,
    expect: { target: 'textbox "A150:B900"', timeout: 50_000 },
  });
  expect(await stage.userState()).toEqual(before);
  mine.child.kill();
  const { text } = await call("snapshot", { target: "A10:A11", format: "table" });
  expect(text).toMatch(/"10" \| "Item 10"\n"11" \| "Item 11"$/);
  expect(text).not.toContain('table "A150:B900"');
  await call("press", { target: "B7:B8", keys: "delete", foreground });
  await verified("type", { target: "D2", text: "9753" });
  expect((await saved("9753")).match(/Note [6-9]</g)).toEqual(["Note 6<", "Note 9<"]);
});

test("a menu item is as enabled as it is once its menu opens", async () => {
  const redo = { target: "menu:Edit > Redo" };
  expect((await call("click", redo)).text).toMatch(/^failed \(disabled\): opened and closed menuitem "Edit"/);
  expect((await call("snapshot")).text).not.toContain("Paste Special");
  await verified("click", { target: "menu:Edit > Undo", expect: { target: "D2", value: "8642", timeout: 50_000 } });
  await verified("click", { ...redo, expect: { target: "D2", value: "9753", timeout: 50_000 } });
});

test("a dialog's drop-down list shows its choice, and is set in the background", async () => {
  await verified("click", { target: "menu:Format > Page Style", expect: { target: 'tab "Page"', timeout: 50_000 } });
  await verified("click", { target: 'tab "Page"' });
  expect((await call("snapshot")).text).toMatch(/combobox "Page layout:" e\d+\n +text "Right and left"/);
  expect(await verified("set", { target: "Page layout", value: "Mirrored" })).toContain('= "Mirrored"');
  await verified("click", { target: "OK" });
  await saved('style:page-usage="mirrored"');
});

test("a box of an AutoFilter is set by its name", async () => {
  for (const [at, text] of ["Qty", "71", "82", "93"].entries())
    await verified("type", { target: `G${at + 1}`, text, foreground });
  await verified("click", { target: "G1:G4" });
  // Only the arrow that is drawn in the heading shows the effect.
  expect((await call("click", { target: "menu:Data > AutoFilter" })).status).toMatch(/verified$/);
  await saved('table:display-filter-buttons="true"');
  await verified("press", { target: "G1", keys: "alt+down", foreground, expect: { target: "All", timeout: 50_000 } });
  expect((await call("set", { target: 'checkbox "82"', value: false })).code).toBe("needs-foreground");
  await verified("set", { target: 'checkbox "82"', value: false, foreground });
  await verified("click", { target: "OK" });
  const file = await saved("<table:filter>");
  expect(file.match(/(?<=filter-set-item table:value=")\d+/g)).toEqual(["71", "93"]);
});

test("the real pointer finds what the app draws itself under its menu bar", async () => {
  const target = 'button "Italic"';
  await verified("click", { target, duration: 50, foreground, expect: { target, value: true, timeout: 50_000 } });
});

test("the app outlives being read while a chart swaps its toolbars", async () => {
  await verified("click", { target: "C1" });
  await verified("click", { target: "menu:Insert > Chart", expect: { target: "Finish", timeout: 50_000 } });
  await verified("click", { target: "Cancel" });
  await expect.poll(table, { timeout: 50_000 }).toContain('"Item ');
});

test("a paragraph in Writer is read and written", async () => {
  await verified("click", {
    target: "menu:File > New > Text Document",
    expect: { target: "paragraph", timeout: 50_000 },
  });
  await verified("type", { app: "Writer", target: "paragraph", text: "Dear Ann," });
  expect((await call("snapshot", { app: "Writer" })).text).toMatch(/paragraph e\d+ = "Dear Ann,"/);
});
