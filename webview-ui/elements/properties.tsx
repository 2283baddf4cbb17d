import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { copyText } from "../../src/extension/page-messages.ts";
import { type Row, type Targets, targetOf } from "../../src/protocol/inspector.ts";
import { request } from "../host.ts";
import { Facts, Tool } from "../parts.tsx";
import { attempt, update } from "../store.ts";
import { Actions } from "./actions.tsx";
import { statesOf } from "./rows.ts";

function Copy({ icon, label, text }: { icon: string; label: string; text: string }): VNode {
  const [copied, setCopied] = useState<string>();
  const copy = async (): Promise<void> => setCopied((await attempt(copyText, { text })) === null ? text : undefined);
  return <Tool icon={copied === text ? "check" : icon} label={copied === text ? "Copied" : label} onClick={copy} />;
}

export function Properties({ row }: { row: Row }): VNode {
  const { key, role, name, value, description, identifier, url, range, bounds } = row;
  const [{ target, lasting }, setTargets] = useState<Partial<Targets>>({});
  useEffect(() => {
    // Someone who holds an arrow key down passes many rows, and working out a target reads the whole tree.
    const timer = setTimeout(async () => {
      setTargets(await request(targetOf, { key }).catch(() => ({})));
    }, 60);
    return () => clearTimeout(timer);
  }, [key, name]);
  const place = bounds && [bounds.x, bounds.y, bounds.width, bounds.height].map(Math.round);
  return (
    <section class="properties" aria-label="Selected element">
      <header>
        <code class="grow">{target ?? role}</code>
        {target && <Copy icon="copy" label="Copy target" text={target} />}
        {lasting && (
          <Copy icon="json" label="Copy app, window and target for a recipe" text={JSON.stringify(lasting)} />
        )}
        <Tool icon="close" label="Close" onClick={() => update({ selected: undefined })} />
      </header>
      <Actions row={row} />
      <Facts
        facts={[
          ["Role", role],
          ["Name", name],
          ["Value", row.password ? <i class="dim">a password, never read</i> : value],
          ["Range", range && `${range.min} to ${range.max}`],
          ["State", statesOf(row).join(", ")],
          ["Description", description],
          ["Identifier", identifier],
          ["Address", url],
          ["Bounds", place && `${place[2]} × ${place[3]} at ${place[0]}, ${place[1]}`],
        ]}
      />
    </section>
  );
}
