import { randomUUID } from "node:crypto";
import { CLIENT_INFO_META_KEY, type Implementation, Server, type ServerContext } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { type Caller, HelperClient } from "../client/client.ts";
import { RemoteClient, remoteFrom } from "../client/remote.ts";
import type { Identity } from "../protocol/messages.ts";
import { BUILD } from "../shared/build.ts";
import { defaultHome } from "../shared/home.ts";
import { inTime } from "./patience.ts";
import { callTask, canSample } from "./task.ts";
import { INSTRUCTIONS, toolResult, toolsFor } from "./tools.ts";

const PARENT_CHECK_MS = 2_000;

/** From MCP 2026-07-28 a client names itself in each request. Before that it does so once, in `initialize`. */
function clientName(server: Server, { mcpReq }: ServerContext): string {
  const envelope: Record<string, unknown> | undefined = mcpReq.envelope;
  const info = (envelope?.[CLIENT_INFO_META_KEY] as Implementation | undefined) ?? server.getClientVersion();
  return info?.title ?? info?.name ?? "";
}

function createServer(connect: (identity: Identity) => Caller): Server {
  const server = new Server(
    { name: "deskhand", version: BUILD.version },
    { capabilities: { tools: {} }, instructions: INSTRUCTIONS },
  );
  let connected: Caller | undefined;
  server.setRequestHandler("tools/list", (_request, context) => ({
    tools: toolsFor(clientName(server, context)).filter(({ name }) => name !== "task" || canSample(server)),
  }));
  server.setRequestHandler("tools/call", async ({ params }, context) => {
    const { signal: cancelled, notify, _meta } = context.mcpReq;
    const progressToken = _meta?.progressToken;
    let progress = 0;
    const onProgress = (message: string): void => {
      if (progressToken === undefined) return;
      void notify({ method: "notifications/progress", params: { progressToken, progress: ++progress, message } });
    };
    const client = clientName(server, context);
    connected ??= connect({ client, session: randomUUID(), role: "agent", started: performance.timeOrigin });
    const [caller, args] = [connected, params.arguments ?? {}];
    const result = await inTime(client, args, cancelled, (signal) =>
      params.name === "task" && canSample(server)
        ? callTask(server, caller, args, { signal, onProgress })
        : caller.call(params.name, args, { signal, onProgress }),
    );
    return toolResult(result);
  });
  return server;
}

/** `deskhand mcp`: serves one client on stdio. The helper is not started before the first tool call. */
export async function serveMcp(dist: string, words: string[]): Promise<void> {
  const remote = remoteFrom(words);
  const connect = (identity: Identity): Caller =>
    remote ? new RemoteClient(remote, identity) : new HelperClient({ home: defaultHome(), dist, identity });
  const leave = (): never => process.exit(0);
  process.stdin.once("end", leave);
  process.stdout.once("error", leave);
  // A client that dies may leave stdin open in some other process that inherited it.
  const parent = process.ppid;
  setInterval(() => process.ppid !== parent && leave(), PARENT_CHECK_MS).unref();
  serveStdio(() => createServer(connect));
}
