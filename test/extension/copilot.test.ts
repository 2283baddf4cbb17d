/**
 * The user's clicks from a fresh profile to 408, in VS Code's real chat with nothing approved in advance. Copilot's own
 * agent needs a sign-in, so a participant makes the calls as it does, with the request's token.
 */
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Locator } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { startWorkbench, type Workbench } from "./support/workbench.ts";

let bench: Workbench;

beforeAll(async () => {
  bench = await startWorkbench({
    config: {},
    settings: { "chat.tools.global.autoApprove": undefined },
    contributes: {
      languageModelChatProviders: [{ vendor: "scripted", displayName: "Scripted" }],
      chatParticipants: [{ id: "probe.agent", name: "agent" }],
    },
  });
  bench.page.setDefaultTimeout(60_000);
  await bench.run(({ vscode }) => {
    const model = { id: "m", name: "Script", family: "m", version: "1", maxInputTokens: 1e5, maxOutputTokens: 1e4 };
    vscode.lm.registerLanguageModelChatProvider("scripted", {
      provideLanguageModelChatInformation: () => [
        { ...model, isUserSelectable: true, capabilities: { toolCalling: true } },
      ],
      provideTokenCount: async () => 1,
      provideLanguageModelChatResponse: async () => {},
    });
    vscode.chat.createChatParticipant("probe.agent", async ({ prompt, toolInvocationToken }, _context, stream) => {
      const call = async (verb: string, args: object) => {
        const input = { app: "gnome-calculator", ...args };
        const { content } = await vscode.lm.invokeTool(`mcp_deskhand_${verb}`, { input, toolInvocationToken });
        return content[0].value;
      };
      await call("open", {});
      await call("type", { target: "textbox #1", text: prompt.trim(), mode: "replace" });
      await call("click", { target: 'button "="' });
      stream.markdown(`It shows ${/textbox.* = "(\d+)"/.exec(await call("snapshot", {}))?.[1]}.`);
    });
    return null;
  });
}, 400_000);
afterEach(async ({ task }) => {
  if (task.result?.state === "fail") await bench.page.screenshot({ path: join(tmpdir(), "deskhand-copilot.png") });
});
afterAll(() => bench?.stop());

test("the first job takes three clicks, which a notice explains, and the next takes none", async () => {
  const { page } = bench;
  const ask = (sum: string) =>
    bench.command("workbench.action.chat.open", { query: `@agent ${sum}`, modelSelector: { vendor: "scripted" } });
  const answer = (text: string) => page.locator(".interactive-response", { hasText: text }).waitFor();
  let clicks = 0;
  const click = async (locator: Locator) => {
    await locator.click({ delay: 200 });
    clicks++;
  };
  await bench.startServer();
  await ask("12×34");
  await page.locator(".notification-toast", { hasText: "Always Allow Tools from" }).waitFor();
  await click(page.locator(".interactive-response .monaco-dropdown-button").first());
  await click(page.getByText(/^Always Allow Tools from deskhand$/));
  await click(page.locator(".notification-toast").getByRole("button", { name: /^Always/ }));
  await answer("It shows 408.");
  await bench.command("workbench.action.chat.newChat");
  await ask("5×6");
  await answer("It shows 30.");
  expect(clicks).toBe(3);
}, 240_000);
