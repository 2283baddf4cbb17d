import type { VNode } from "preact";
import { plural } from "../src/protocol/text.ts";
import { Button, Empty, Icon, Tool } from "./parts.tsx";
import { RunForm } from "./run-form.tsx";
import { command, update, useField } from "./store.ts";

function FileTools({ name }: { name: string }): VNode {
  return (
    <>
      <Tool icon="edit" label={`Edit ${name}`} onClick={() => command("editRecipe", name)} />
      <Tool icon="trash" label={`Delete ${name}`} onClick={() => command("deleteRecipe", name)} />
    </>
  );
}

export function Recipes(): VNode {
  const { recipes = [], broken = [], recording } = useField("status").recipes ?? {};
  const open = useField("openRecipe");
  const record = (
    <Button disabled={recording !== undefined} onClick={() => command("record")}>
      <Icon name="record" /> Record
    </Button>
  );
  if (recipes.length + broken.length === 0) {
    return (
      <Empty title="No recipes yet">
        <p>A recipe replays a job in one call, with no model. Save one from the timeline, or do the job yourself:</p>
        {record}
      </Empty>
    );
  }
  return (
    <>
      <div class="bar">
        <span class="grow dim small">{plural(recipes.length, "recipe")}</span>
        {record}
      </div>
      <ul class="scroller" aria-label="Recipes">
        {recipes.map((recipe) => {
          const { name, description, apps, steps, unfinished } = recipe;
          const facts = [plural(steps, "step"), apps.join(", "), unfinished && "unfinished", description];
          return (
            <li key={name}>
              <div class="item">
                <button
                  type="button"
                  class="opener"
                  aria-expanded={name === open}
                  onClick={() => update({ openRecipe: name === open ? undefined : name })}
                >
                  <Icon name={name === open ? "chevron-down" : "chevron-right"} />
                  <span class="two-lines">
                    <span class="one-line">{name}</span>
                    <span class="dim small one-line">{facts.filter(Boolean).join(" · ")}</span>
                  </span>
                </button>
                <FileTools name={name} />
              </div>
              {name === open && <RunForm recipe={recipe} />}
            </li>
          );
        })}
        {broken.map(({ name, fault }) => (
          <li key={name} class="item">
            <span class="verdict failed">
              <Icon name="error" />
            </span>
            <span class="two-lines">
              <span class="one-line">{name}</span>
              <span class="dim small">{fault}</span>
            </span>
            <FileTools name={name} />
          </li>
        ))}
      </ul>
    </>
  );
}
