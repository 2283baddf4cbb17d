import { randomUUID } from "node:crypto";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { type Caller, HelperClient } from "../client/client.ts";
import { RemoteClient, remoteFrom } from "../client/remote.ts";
import { BUILD } from "../shared/build.ts";
import { defaultHome } from "../shared/home.ts";
import { callTask, canSample } from "./task.ts";
import { INSTRUCTIONS, TOOLS, toolResult } from "./tools.ts";

const PARENT_CHECK_MS = 2_000;

/** `deskhand mcp`: serves one client on stdio. The helper is not started before the first tool call. */
export async function serveMcp(dist: string, words: string[]): Promise<void> {
  const remote = remoteFrom(words);
  const server = new Server(
    { name: "deskhand", version: BUILD.version },
    { capabilities: { tools: {} }, instructions: INSTRUCTIONS },
  );
  let caller: Caller | undefined;
  const connect = (): Caller => {
    const info = server.getClientVersion();
    const identity = { client: info?.title ?? info?.name ?? "", session: randomUUID(), role: "agent" as const };
    return remote ? new RemoteClient(remote, identity) : new HelperClient({ home: defaultHome(), dist, identity });
  };

  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: TOOLS.filter(({ name }) => name !== "task" || canSample(server)),
  }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal, sendNotification }) => {
    const progressToken = params._meta?.progressToken;
    let progress = 0;
    const onProgress = (message: string): void => {
      if (progressToken === undefined) return;
      void sendNotification({
        method: "notifications/progress",
        params: { progressToken, progress: ++progress, message },
      });
    };
    caller ??= connect();
    const [args, exchange] = [params.arguments ?? {}, { signal, onProgress }];
    const isTask = params.name === "task" && canSample(server);
    return toolResult(
      await (isTask ? callTask(server, caller, args, exchange) : caller.call(params.name, args, exchange)),
    );
  });

  const leave = (): never => process.exit(0);
  process.stdin.once("end", leave);
  process.stdout.once("error", leave);
  // A client that dies may leave stdin open in some other process that inherited it.
  const parent = process.ppid;
  setInterval(() => process.ppid !== parent && leave(), PARENT_CHECK_MS).unref();
  await server.connect(new StdioServerTransport());
}
