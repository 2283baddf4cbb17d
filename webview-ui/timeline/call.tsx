import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { type Entry, type Pictures, picturesOf } from "../../src/protocol/inspector.ts";
import { adviceToUser, toUser } from "../../src/protocol/wording.ts";
import { request } from "../host.ts";
import { Facts, Lines } from "../parts.tsx";
import { Outline, Picture } from "../picture.tsx";
import { update } from "../store.ts";

/** A refusal's summary gives only the cause, so what was refused goes in front of it. */
export function headline({ verb, target, app, result }: Entry): string {
  // Until the app has been found it is only what the agent wrote, and a pid tells a person nothing.
  const call = [verb, target, app && !/^\d+$/.test(app) && `in ${app}`].filter(Boolean).join(" ");
  if (!result) return call;
  return result.status === "refused" ? `${call}: ${toUser(result.summary)}` : toUser(result.summary);
}

function BeforeAndAfter({ entry }: { entry: Entry }): VNode {
  const [{ before, after, outline }, setPictures] = useState<Pictures>({});
  useEffect(() => {
    request(picturesOf, { id: entry.id }).then(setPictures, () => setPictures({}));
  }, [entry.id, entry.pictures]);
  const moments = [
    { name: "Before", frame: before, outline },
    { name: "After", frame: after },
  ];
  return (
    <div class="moments">
      {moments.map(({ name, frame, outline: bounds }) => {
        const caption = `${name}: ${headline(entry)}`;
        return (
          frame && (
            <button
              key={name}
              type="button"
              title="Show it large"
              onClick={() => update({ still: { frame, outline: bounds, caption } })}
            >
              <Picture frame={frame} alt={caption}>
                <Outline kind="acted" area={frame.area} bounds={bounds} />
              </Picture>
              <span class="dim small">{name}</span>
            </button>
          )
        );
      })}
    </div>
  );
}

/** Everything that the timeline holds about one call. */
export function CallDetails({ entry }: { entry: Entry }): VNode {
  const { verb, app, target, typed, started, result, pictures } = entry;
  const advice = adviceToUser(result?.next);
  return (
    <div class="call-details">
      {result && <Lines lines={[...result.evidence, ...result.changes, ...result.lines]} />}
      {advice && <p>{advice}</p>}
      {pictures > 0 && <BeforeAndAfter entry={entry} />}
      <Facts
        facts={[
          ["Call", <code key="call">{[verb, target].filter(Boolean).join(" ")}</code>],
          ["Text", typed],
          ["App", app],
          ["At", new Date(started).toLocaleTimeString()],
        ]}
      />
    </div>
  );
}
