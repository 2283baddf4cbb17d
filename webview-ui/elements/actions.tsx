/** Trying an action on the selected element. */
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { runVerb } from "../../src/extension/page-messages.ts";
import { type Row, targetOf } from "../../src/protocol/inspector.ts";
import { Button, Field, Outcome, Tool } from "../parts.tsx";
import { attempt, state, update, useField } from "../store.ts";

/** The names that toolkits give to a plain click, which has a button of its own. */
const CLICKS = new Set(["click", "press", "activate", "toggle", "jump", "default"]);

type Run = (verb: string, args?: Record<string, unknown>) => Promise<void>;

async function send(verb: string, args: Record<string, unknown>): Promise<void> {
  update({ tried: { verb, args } });
  const result = await attempt(runVerb, { verb, args });
  update({ tried: result && { verb, args, result } });
}

/** Text is added to a document. Replacing one takes a second, separate click. */
function Entry({ row, busy, run }: { row: Row; busy: boolean; run: Run }): VNode {
  const [text, setText] = useState("");
  const [replacing, setReplacing] = useState(false);
  const isDocument = row.editable && row.multiline && Boolean(row.value);
  const disabled = busy || text === "";
  const enter = (event: Event): void => {
    event.preventDefault();
    if (disabled) return;
    void (row.editable ? run("type", { text, mode: isDocument ? "append" : undefined }) : run("set", { value: text }));
  };
  const replace = (): Promise<void> => {
    setReplacing(false);
    return run("type", { text, mode: "replace" });
  };
  return (
    <>
      <form class="buttons" onSubmit={enter}>
        <Field
          label={isDocument ? "Text" : "New value"}
          secret={row.password}
          multiline={row.multiline}
          value={text}
          onInput={setText}
        />
        <Button disabled={disabled}>
          {isDocument ? "Append" : !row.editable ? "Set" : row.value ? "Replace" : "Type"}
        </Button>
        {isDocument && (
          <Button disabled={disabled || replacing} onClick={() => setReplacing(true)}>
            Replace…
          </Button>
        )}
      </form>
      {replacing && (
        <div class="buttons">
          <span class="grow small">All of its text will be lost.</span>
          <Button guard="" disabled={disabled} onClick={replace}>
            Replace All
          </Button>
          <Button onClick={() => setReplacing(false)}>Cancel</Button>
        </div>
      )}
    </>
  );
}

export function Actions({ row }: { row: Row }): VNode {
  const tried = useField("tried");
  const run: Run = async (verb, args = {}) => {
    const { app, id: window } = state.showing?.window ?? {};
    update({ tried: { verb, args } });
    const found = await attempt(targetOf, { key: row.key });
    if (found) await send(verb, { app, window, target: found.ref, ...args });
    else update({ tried: undefined });
  };
  const busy = tried !== undefined && !tried.result;
  const own = (row.actions ?? []).filter((action) => !CLICKS.has(action)).slice(0, 6);
  return (
    <>
      <div class="buttons">
        <Button disabled={busy} onClick={() => run("click")}>
          Click
        </Button>
        <Button disabled={busy} onClick={() => (row.offscreen ? run("scroll") : run("hover"))}>
          {row.offscreen ? "Scroll To" : "Hover"}
        </Button>
        {own.map((action) => (
          <Button key={action} disabled={busy} onClick={() => run("act", { action })}>
            {action.replace(/^./, (first) => first.toUpperCase())}
          </Button>
        ))}
      </div>
      {(row.editable || row.range || row.role === "combobox") && <Entry row={row} busy={busy} run={run} />}
    </>
  );
}

/** The verdict of what was last tried. */
export function Tried(): VNode | null {
  const { verb = "", args, result } = useField("tried") ?? {};
  if (!result) return null;
  return (
    <section class="tried" aria-label="Last action">
      <div class="grow">
        <Outcome result={result} />
        {result.code === "needs-foreground" && (
          <Button onClick={() => send(verb, { ...args, foreground: true })}>Use the Real Pointer and Keyboard</Button>
        )}
      </div>
      <Tool icon="close" label="Dismiss the verdict" onClick={() => update({ tried: undefined })} />
    </section>
  );
}
