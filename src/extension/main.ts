import { join } from "node:path";
import * as vscode from "vscode";
import { HelperClient } from "../client/client.ts";
import { defaultHome } from "../shared/home.ts";
import { requirePlatform } from "../shared/platform.ts";
import { registerTasks } from "./chat.ts";
import { APP_COMMANDS } from "./commands/apps.ts";
import type { Tools } from "./commands/command.ts";
import { CONTROL_COMMANDS } from "./commands/control.ts";
import { RECIPE_COMMANDS } from "./commands/recipes.ts";
import { SETUP_COMMANDS } from "./commands/setup.ts";
import { Inspector } from "./inspector.ts";
import { Link } from "./link.ts";
import { notifyOfQuestions } from "./questions.ts";
import { offerConfig, registerServer } from "./registration.ts";
import { HELPER_COMMANDS, offerPermissions } from "./remedies.ts";
import { complain } from "./say.ts";
import { showStatus } from "./status-bar.ts";
import { showTests } from "./test-explorer.ts";

function registerCommands(tools: Tools): vscode.Disposable[] {
  const commands = { ...APP_COMMANDS, ...CONTROL_COMMANDS, ...RECIPE_COMMANDS, ...SETUP_COMMANDS, ...HELPER_COMMANDS };
  return Object.entries(commands).map(([name, command]) =>
    vscode.commands.registerCommand(`deskhand.${name}`, async (argument: never) => {
      try {
        await command(tools, argument);
      } catch (error) {
        complain(error);
      }
    }),
  );
}

/** Whatever touches the disk, kept out of activation. */
async function settleIn(link: Link): Promise<void> {
  link.standBy();
  requirePlatform(link.installation.dist);
  const { refreshLauncher } = await import("../connect/launcher.ts");
  refreshLauncher(link.installation);
}

export function activate(context: vscode.ExtensionContext): void {
  const installation = { home: defaultHome(), dist: context.asAbsolutePath("dist") };
  const registration = registerServer(installation, context.globalState);
  const link = new Link(installation);
  const inspector = new Inspector(link, context.extensionUri);
  context.subscriptions.push(
    ...(registration ? [registration] : []),
    link,
    inspector,
    showStatus(link),
    showTests(context),
    offerPermissions(link),
    notifyOfQuestions(link, inspector),
    ...registerCommands({ context, link, inspector }),
    vscode.workspace.onDidSaveTextDocument(({ uri }) => {
      // It is the helper that says whether it can read what has been saved.
      if (uri.fsPath === join(installation.home, "config.json")) void link.start();
      const { recipes = [], broken = [] } = link.status.recipes ?? {};
      if ([...recipes, ...broken].some(({ path }) => path === uri.fsPath)) link.readRecipes().catch(complain);
    }),
  );
  registerTasks(context, (identity) => new HelperClient({ ...installation, identity }));
  setImmediate(() => settleIn(link).catch(complain));
  if (!registration) void offerConfig(context.globalState);
}
