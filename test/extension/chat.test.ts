/** `@deskhand` in real VS Code, on the real calculator. The model is a script that reads what it is told. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startWorkbench, type Workbench } from "./support/workbench.ts";

let bench: Workbench;

beforeAll(async () => {
  bench = await startWorkbench({
    contributes: { languageModelChatProviders: [{ vendor: "scripted", displayName: "Scripted" }] },
  });
  await bench.run(({ vscode, kept }) => {
    const app = "gnome-calculator";
    function decide(opening: string, last: string) {
      const [, a, b] = /Goal: multiply (\d+) by (\d+)/.exec(opening) ?? [];
      const done = { verb: "done", check: { app, target: "textbox", value: String(Number(a) * Number(b)) } };
      const job = (equals: string) => ({
        verb: "batch",
        app,
        steps: [
          { verb: "open" },
          { verb: "type", target: "textbox #1", text: `${a}×${b}`, mode: "replace" },
          { verb: "click", target: equals },
        ],
      });
      if (!a)
        return last === opening
          ? { verb: "click", app, target: "Print" }
          : { verb: "give_up", reason: "It cannot print." };
      if (last.startsWith("verified")) return { ...done, recipe: { name: "multiply", params: { a, b } } };
      if (last.startsWith("refused")) return job("=");
      if (opening.includes('recipe "multiply"'))
        return { verb: "recipe", action: "run", name: "multiply", params: { a, b } };
      return { verb: "click", app, target: "=" };
    }
    kept.verbs = [];
    vscode.lm.registerLanguageModelChatProvider("scripted", {
      provideLanguageModelChatInformation: () => [
        {
          id: "script",
          name: "Script",
          family: "script",
          version: "1",
          maxInputTokens: 1e5,
          maxOutputTokens: 1e4,
          isUserSelectable: true,
          capabilities: { toolCalling: true },
        },
      ],
      provideTokenCount: async () => 1,
      async provideLanguageModelChatResponse(_model, messages, _options, progress) {
        const texts = messages.map(({ content }) => content.map(({ value }) => value).join(""));
        const decision = decide(texts[1], texts.at(-1));
        kept.verbs.push(decision.verb);
        progress.report(new vscode.LanguageModelTextPart(JSON.stringify(decision)));
      },
    });
    return null;
  });
}, 400_000);
afterAll(() => bench?.stop());

const verbs = () => bench.run(({ kept }) => kept.verbs.splice(0));
const display = async () => (await bench.deskhand.call("snapshot", { app: "gnome-calculator" })).text;

async function ask(goal: string, ending: RegExp) {
  await bench.command("workbench.action.chat.open", {
    query: `@deskhand ${goal}`,
    modelSelector: { vendor: "scripted" },
  });
  const response = bench.page.locator(".interactive-session .interactive-response.chat-most-recent-response");
  const shown = async () => (await response.innerText()).replaceAll("\u00a0", " ");
  await expect.poll(shown, { timeout: 90_000 }).toMatch(ending);
  return response;
}

test("completes a job after a refusal, and uses its recipe the second time", { timeout: 240_000 }, async () => {
  const response = await ask("multiply 12 by 34", /Done, and checked that .*408/);
  expect(await verbs()).toEqual(["click", "batch", "done"]);
  expect(await display()).toMatch(/textbox.* = "408"/);

  await response.getByRole("button", { name: "Save as a Recipe" }).click();
  await bench.page.locator(".quick-input-box input").press("Enter");
  await expect.poll(() => existsSync(join(bench.deskhand.home, "recipes/multiply.json"))).toBe(true);
  const saved = bench.page.locator(".monaco-dialog-box", { hasText: "Left out" });
  await saved.getByRole("button", { name: "OK" }).click();

  await ask("multiply 56 by 78", /Done, and checked that .*4368/);
  expect(await verbs()).toEqual(["recipe", "done"]);
  expect(await display()).toMatch(/textbox.* = "4368"/);
});

test("reports an impossible job as not done", { timeout: 120_000 }, async () => {
  await ask("print the result", /Not done: the model gave up: "It cannot print\."/);
  expect(await verbs()).toEqual(["click", "give_up"]);
});

test("the palette command runs the same loop", { timeout: 120_000 }, async () => {
  const finished = bench.command("deskhand.runTask");
  const input = bench.page.getByPlaceholder("Work out 12 × 34 in Calculator");
  await input.fill("multiply 6 by 7");
  await input.press("Enter");
  await finished;
  await bench.page.locator(".notification-toast", { hasText: /Done, and checked that .*42/ }).waitFor();
  expect(await display()).toMatch(/textbox.* = "42"/);
});
