/** The ways into Deskhand other than MCP. Each throws at any status but `ok` and `verified`. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Workbench } from "../../test/extension/support/workbench.ts";
import { type CallTool, CLI, type Home, mustSucceed, runCommand, scratchFolder } from "../servers.ts";

export function commandLine(stack: AsyncDisposableStack, home: Home): CallTool {
  const out = join(scratchFolder(stack), "picture.jpg");
  return async (verb, args) => {
    const options = Object.entries({ ...args, out })
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => `--${name}=${typeof value === "string" ? value : JSON.stringify(value)}`);
    const { text } = await runCommand([process.execPath, CLI, verb, ...options], home).catch(({ stdout, message }) => ({
      text: stdout || message,
    }));
    return mustSucceed({ text, image: text.includes(out) ? readFileSync(out) : undefined });
  };
}

/** Over a connection that is kept open. The helper must be running. */
export async function rest(address: string, home: Home): Promise<CallTool> {
  const token = (await runCommand([process.execPath, CLI, "token"], home)).text.trim();
  const headers = { authorization: `Bearer ${token}` };
  return async (verb, args) => {
    const response = await fetch(`http://${address}/v1/${verb}`, {
      method: "POST",
      headers,
      body: JSON.stringify(args),
    });
    const body = await response.text();
    const { status, data } = JSON.parse(body);
    return mustSucceed({
      text: `${status} ${body}`,
      image: data?.picture && Buffer.from(data.picture.base64, "base64"),
    });
  };
}

/** VS Code's own tool call, as a chat extension makes it, timed in the extension host. */
export function editor({ run }: Workbench): CallTool {
  return async (verb, args) => {
    const { picture, ...reply } = await run(
      async ({ vscode }, name, input) => {
        const started = performance.now();
        const { content } = await vscode.lm.invokeTool(name, { input, toolInvocationToken: undefined });
        const ms = performance.now() - started;
        const data = content.find(({ mimeType }) => mimeType?.startsWith("image/"))?.data;
        return {
          ms,
          text: content.map(({ value }) => value ?? "").join(""),
          picture: data && Buffer.from(data).toString("base64"),
        };
      },
      `mcp_deskhand_${verb}`,
      args,
    );
    return mustSucceed({ ...reply, image: picture && Buffer.from(picture, "base64") });
  };
}
