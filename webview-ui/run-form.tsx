import type { VNode } from "preact";
import { type RecipeRequest, runRecipe } from "../src/extension/page-messages.ts";
import type { RecipeInfo } from "../src/protocol/recipes.ts";
import { Button, Field, Outcome } from "./parts.tsx";
import { attempt, update, useField } from "./store.ts";

/** No key starts a run: Enter in a field is a line break. */
export function RunForm({ recipe: { name, params, unfinished } }: { recipe: RecipeInfo }): VNode {
  const drafts = useField("drafts");
  const last = useField("runs").find((run) => run.name === name);
  const typed = new Map(Object.entries({ ...last?.params, ...(Object.hasOwn(drafts, name) && drafts[name]) }));
  // The recipe may have been edited since, so only the parameters that it has now are sent.
  const given = params.flatMap((param) => (typed.has(param.name) ? [[param.name, typed.get(param.name)]] : []));
  const run = (action: RecipeRequest["action"], range?: string): unknown =>
    attempt(runRecipe, { action, name, range, params: Object.fromEntries(given) });
  const busy = last !== undefined && !last.result;
  const lacking = params.some((param) => param.default === undefined && !typed.has(param.name));
  const step = unfinished?.step ?? 0;
  const inDoubt = unfinished?.doubtful && last?.result?.code === "not-approved";
  const guard = JSON.stringify([busy, unfinished, inDoubt]);
  const button = (label: string, action: RecipeRequest["action"], range?: string, look?: "primary"): VNode => (
    <Button
      look={look}
      guard={guard}
      disabled={busy || (action === "run" && lacking)}
      onClick={() => run(action, range)}
    >
      {label}
    </Button>
  );
  return (
    <section class="run" aria-label={`Run ${name}`}>
      {params.map((param) => (
        <div key={param.name} class="parameter">
          <span>
            {param.name} <span class="dim">{param.description}</span>
          </span>
          <Field
            label={param.name}
            secret={param.secret}
            multiline
            value={typed.get(param.name) ?? param.default ?? ""}
            onInput={(text) =>
              update({ drafts: { ...drafts, [name]: Object.fromEntries(typed.set(param.name, text)) } })
            }
          />
        </div>
      ))}
      {unfinished && !busy ? (
        <div class="buttons">
          {inDoubt
            ? button("Send It Again", "resume", `${step}-`)
            : button(`Resume at Step ${step}`, "resume", undefined, "primary")}
          {button(`Skip Step ${step}`, "resume", `${step + 1}-`)}
          {button("Start Again", "run", "1-")}
        </div>
      ) : (
        <div class="buttons">{button(busy ? "Running…" : "Run", "run", undefined, "primary")}</div>
      )}
      {last?.result && (
        <p class="dim small">The last run of this name, at {new Date(last.started).toLocaleTimeString()}:</p>
      )}
      {last?.result && <Outcome result={last.result} />}
    </section>
  );
}
