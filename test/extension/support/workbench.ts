import { join } from "node:path";
import { currentVsix } from "../../../scripts/packaging/vsix.ts";
import { startDeskhand } from "../../support/agent.ts";
import { startDesktop } from "../../support/desktop.ts";
import { startEditor } from "../../support/editor.ts";
import { makeProbe } from "./probe.ts";

export interface WorkbenchOptions {
  /** Deskhand's config.json. By default every ordinary app is allowed. */
  config?: object;
  /** For the probe's manifest, such as a scripted language model. */
  contributes?: object;
  settings?: Record<string, unknown>;
}

/** Real VS Code with the real .vsix and the probe installed, beside a private desktop and an outside agent. */
export async function startWorkbench({ config, contributes, settings }: WorkbenchOptions = {}) {
  const [vsix, probe, desktop] = await Promise.all([currentVsix(), makeProbe(contributes), startDesktop()]);
  const deskhand = await startDeskhand({ env: desktop.env, config, home: join(desktop.env.DESKTOP_DIR, "deskhand") });
  const editor = await startEditor({
    vsix: [vsix, probe.vsix],
    env: { ...deskhand.env, ...probe.env },
    settings: { "chat.tools.global.autoApprove": true, "window.dialogStyle": "custom", ...settings },
  });
  const page = await editor.open();
  await probe.ready();

  const command = (name: string, ...args: unknown[]) =>
    probe.run(({ vscode }, id, rest) => vscode.commands.executeCommand(id, ...rest).then(() => null), name, args);

  /** Has VS Code start Deskhand's MCP server, and resolves to the names of its tools. */
  const startServer = (): Promise<string[]> =>
    probe.run(async ({ vscode }) => {
      const { executeCommand } = vscode.commands;
      await executeCommand("setContext", "vscode.chat.tools.global.autoApprove.testMode", true);
      for (let attempt = 0; attempt < 200; attempt++) {
        await executeCommand("workbench.mcp.startServer", "deskhand.deskhand/deskhand", { waitForLiveTools: true });
        const names = vscode.lm.tools.map(({ name }) => name).filter((name) => name.startsWith("mcp_deskhand_"));
        if (names.length > 0) return names;
        await new Promise((resolve) => setTimeout(resolve, 250));
      }
      throw new Error("VS Code did not start the server");
    });

  /** Calls a tool through VS Code's own MCP client, and resolves to its text. */
  const tool = (verb: string, args: object): Promise<string> =>
    probe.run(
      async ({ vscode }, name, input) => {
        const { content } = await vscode.lm.invokeTool(name, { input, toolInvocationToken: undefined });
        return content.map(({ value }) => value ?? "").join("");
      },
      `mcp_deskhand_${verb}`,
      args,
    );

  async function stop() {
    await editor.stop();
    await deskhand.stop();
    await Promise.all([desktop.stop(), probe.remove()]);
  }

  return { desktop, deskhand, editor, page, run: probe.run, ready: probe.ready, command, startServer, tool, stop };
}

export type Workbench = Awaited<ReturnType<typeof startWorkbench>>;
