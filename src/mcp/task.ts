import type { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { type Model, runTask } from "../agent/task.ts";
import type { Caller } from "../client/client.ts";
import { Problem } from "../protocol/errors.ts";
import { LIMITS } from "../protocol/limits.ts";
import { outcomeOfError, type Result, toResult } from "../protocol/result.ts";
import { quote } from "../protocol/text.ts";
import type { Args } from "../protocol/verbs.ts";
import type { Exchange } from "../shared/peer.ts";

const REPLY_TOKENS = 4_000;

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

/** Checked by hand, since building the verbs' schemas would delay the start of every server. */
function argumentsIn({ goal, app, timeout, ...rest }: Record<string, unknown>): Args<"task"> {
  const isShort = (value: unknown): value is string =>
    typeof value === "string" && value.trim() !== "" && value.length <= LIMITS.target;
  const isTime = typeof timeout === "number" && timeout >= 0 && timeout <= LIMITS.timeout;
  const [unknown] = Object.keys(rest);
  const refuse = (why: string): never => {
    throw new Problem("bad-arguments", why, { next: "task takes goal, app, timeout." });
  };
  if (unknown !== undefined) refuse(`${quote(unknown)} is unknown`);
  if (!isShort(app ?? "none")) refuse("app is not a name");
  if ((timeout ?? undefined) !== undefined && !isTime) refuse(`timeout is not a number up to ${LIMITS.timeout}`);
  if (!isShort(goal)) return refuse(`goal is not a text of 1 to ${LIMITS.target} characters`);
  return { goal, app: isShort(app) ? app : undefined, timeout: isTime ? timeout : undefined };
}

/** The `task` tool, on the client's model. Its steps belong to the client's own session. */
export async function callTask(
  server: Server,
  caller: Caller,
  given: Record<string, unknown>,
  exchange: Exchange,
): Promise<Result> {
  try {
    const args = argumentsIn(given);
    const { offer, ...result } = await runTask({ ...args, ...exchange, caller, model: sampler(server) });
    return offer
      ? { ...result, next: `To do this in one call next time, call recipe with ${JSON.stringify(offer)}` }
      : result;
  } catch (error) {
    return toResult("task", outcomeOfError(error, false), 0);
  }
}
