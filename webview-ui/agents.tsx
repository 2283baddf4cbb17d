import type { VNode } from "preact";
import { type SessionInfo, setStopped } from "../src/protocol/messages.ts";
import { sessionName } from "../src/protocol/prompt-text.ts";
import { plural } from "../src/protocol/text.ts";
import { useLayout } from "./guard.ts";
import { Button, Icon } from "./parts.tsx";
import { attempt, useField } from "./store.ts";
import { headline } from "./timeline/call.tsx";

function Agent({ session, all }: { session: SessionInfo; all: SessionInfo[] }): VNode {
  const { id, acting, stopped, inherited, calls, started } = session;
  const layout = useLayout();
  const last = useField("entries").findLast((entry) => entry.session === id);
  const name = sessionName(session, all);
  const held = inherited ? "stopped: it connected after a Stop" : "stopped";
  const doing = stopped ? held : last ? headline(last) : plural(calls, "call");
  const verb = stopped ? "Resume" : "Stop";
  return (
    <li title={`${name}, since ${new Date(started).toLocaleTimeString()}\n${doing}`}>
      <span class={stopped ? "stopped" : acting ? "acting" : "idle"}>
        <Icon name={stopped ? "debug-stop" : acting ? "loading" : "hubot"} spin={acting && !stopped} />
      </span>
      <span class="name">{name}</span>
      <span class="grow dim one-line">{doing}</span>
      {/* An agent moves the layout with each question, and that must not keep Stop out of reach. */}
      <Button
        label={`${verb} ${name}`}
        guard={stopped ? layout : String(all.indexOf(session))}
        onClick={() => attempt(setStopped, { session: id, stopped: !stopped })}
      >
        {verb}
      </Button>
    </li>
  );
}

/** The connected agents, so that Stop is one click away whichever tab is open. */
export function Agents(): VNode {
  const sessions = useField("status").control?.sessions ?? [];
  return (
    <ul class="agents" aria-label="Agents">
      {sessions.map((session) => (
        <Agent key={session.id} session={session} all={sessions} />
      ))}
    </ul>
  );
}
