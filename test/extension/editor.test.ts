/** The real .vsix in real VS Code. An editor takes long to start, so all the flows share this one, in this order. */

import { readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { OPEN } from "../support/agent.ts";
import { approvals } from "./flows/approvals.ts";
import { commands } from "./flows/commands.ts";
import { consent } from "./flows/consent.ts";
import { forms } from "./flows/forms.ts";
import { guards } from "./flows/guards.ts";
import { inspecting } from "./flows/inspecting.ts";
import { recipes } from "./flows/recipes.ts";
import { type Stage, startStage } from "./flows/stage.ts";
import { testExplorer } from "./flows/test-explorer.ts";

const stage = {} as Stage;

beforeAll(async () => {
  Object.assign(stage, await startStage());
}, 400_000);
beforeEach(() => stage.deskhand.configure(OPEN));
afterEach(async ({ task }) => {
  if (task.result?.state === "fail") await stage.page.screenshot({ path: join(tmpdir(), `deskhand-${task.id}.png`) });
  await stage.tidy();
}, 60_000);
afterAll(() => stage.stop?.());

test("VS Code's own MCP client works out 408 in the real calculator", async () => {
  const app = "gnome-calculator";
  expect(await stage.startServer()).toContain("mcp_deskhand_click");
  expect(await stage.tool("open", { app })).toMatch(/^verified/);
  for (const key of ["1", "2", "×", "3", "4", "="]) {
    expect(await stage.tool("click", { app, target: `button "${key}"` })).toMatch(/^verified/);
  }
  expect(await stage.tool("snapshot", { app })).toMatch(/textbox.* = "408"/);
  const { pid } = await stage.deskhand.user();
  expect(readFileSync(`/proc/${pid}/cmdline`, "utf8")).toMatch(/extensions.*bin\/deskhand-helper/);
  await stage.tool("window", { app, action: "quit" });
}, 180_000);

describe("approvals and control", { timeout: 120_000 }, () => approvals(stage));
describe("the inspector", { timeout: 120_000 }, () => inspecting(stage));
describe("recipes", { timeout: 120_000 }, () => recipes(stage));
describe("the Test Explorer", { timeout: 180_000 }, () => testExplorer(stage));
describe("consent", { timeout: 120_000 }, () => consent(stage));
describe("forms", { timeout: 120_000 }, () => forms(stage));
describe("an agent that has been given the editor", { timeout: 120_000 }, () => guards(stage));
describe("commands and restarts", { timeout: 180_000 }, () => commands(stage));
