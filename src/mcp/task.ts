import type { Server } from "@modelcontextprotocol/server";
import { type Model, runTask } from "../agent/task.ts";
import type { Caller } from "../client/client.ts";
import { LIMITS } from "../protocol/limits.ts";
import { outcomeOfError, type Result, toResult } from "../protocol/result.ts";
import { parseArgs } from "../protocol/verbs.ts";
import type { Exchange } from "../shared/peer.ts";

const REPLY_TOKENS = 4_000;

/** Only a client from before MCP 2026-07-28, which deprecates sampling, declares it in this way. */
export function canSample(server: Server): boolean {
  return server.getClientCapabilities()?.sampling !== undefined;
}

function sampler(server: Server): Model {
  return async (systemPrompt, messages, signal) => {
    const { content } = await server.createMessage(
      {
        systemPrompt,
        messages: messages.map(({ role, text }) => ({ role, content: { type: "text", text } })),
        maxTokens: REPLY_TOKENS,
      },
      // The client may ask its user first, so only the task's own limit applies.
      { signal, timeout: LIMITS.timeout },
    );
    return content.type === "text" ? content.text : "";
  };
}

/** The `task` tool, on the client's model. Its steps belong to the client's own session. */
export async function callTask(
  server: Server,
  caller: Caller,
  given: Record<string, unknown>,
  exchange: Exchange,
): Promise<Result> {
  try {
    const args = parseArgs("task", given);
    const { offer, ...result } = await runTask({ ...args, ...exchange, caller, model: sampler(server) });
    return offer
      ? { ...result, next: `To do this in one call next time, call recipe with ${JSON.stringify(offer)}` }
      : result;
  } catch (error) {
    return toResult("task", outcomeOfError(error, false), 0);
  }
}
