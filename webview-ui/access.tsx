import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { listApps, type OfferedApp } from "../src/protocol/inspector.ts";
import { remember, setPaused } from "../src/protocol/messages.ts";
import { RememberedAnswers, SessionAnswers } from "./answers.tsx";
import { useLayout } from "./guard.ts";
import { request } from "./host.ts";
import { Button, Icon, Tool } from "./parts.tsx";
import { attempt, command, useField } from "./store.ts";

/** `answers` changes whenever an app may have been turned on or off. */
function Guarded({ answers }: { answers: string }): VNode {
  const [apps, setApps] = useState<OfferedApp[]>();
  const [fault, setFault] = useState<string>();
  const look = (): void => {
    setFault(undefined);
    request(listApps, null).then(setApps, (error: Error) => setFault(error.message));
  };
  useEffect(look, [answers]);
  const layout = useLayout();
  const off = [...new Map(apps?.filter((app) => app.off).map((app) => [app.id + app.signer, app])).values()];
  return (
    <>
      <div class="heading">
        <h2>Terminals and editors</h2>
        <Tool icon="refresh" label="Look again for running terminals and editors" onClick={look} />
      </div>
      <p class="note dim">
        These are off until you turn one on: an agent that has one can run any command as you.{" "}
        {fault ?? (apps && off.length === 0 && "None that is off is running now.")}
      </p>
      <ul aria-label="Terminals and editors that are off">
        {off.map(({ name, signer, address }) => (
          <li key={address} class="item">
            <Icon name="terminal" />
            <span class="two-lines">
              <span class="one-line">{name}</span>
              <span class="dim small one-line">off · {signer || "unsigned"}</span>
            </span>
            <Button
              label={`Turn on ${name}`}
              guard={layout + off.length}
              onClick={() => attempt(remember, { subject: address, decision: "allow" })}
            >
              Turn On
            </Button>
          </li>
        ))}
      </ul>
    </>
  );
}

export function Access(): VNode {
  const { remembered = [], paused } = useField("status").control ?? {};
  return (
    <div class="scroller">
      <div class="heading">
        <h2>Remembered answers</h2>
        <Tool icon="add" label="Allow or deny an app or site" onClick={() => command("allow")} />
      </div>
      <RememberedAnswers />
      <div class="heading">
        <h2>Answers for a session</h2>
      </div>
      <SessionAnswers />
      <Guarded answers={JSON.stringify(remembered)} />
      <div class="heading">
        <h2>All agents</h2>
      </div>
      <div class="note links">
        <Button disabled={paused} guard={String(paused)} onClick={() => attempt(setPaused, { paused: true })}>
          <Icon name="debug-pause" /> Pause All
        </Button>
        <Button look="link" onClick={() => command("openAuditLog")}>
          Open the audit log
        </Button>
        <Button look="link" onClick={() => command("openConfig")}>
          Open the configuration, which may allow more
        </Button>
        <Button look="link" onClick={() => command("connectClient")}>
          Connect another client
        </Button>
      </div>
    </div>
  );
}
