/** The user's answers, each of which can be taken back, and put back. */
import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { type Remembered, setCommand, setRemembered, setSessionAnswer } from "../src/protocol/messages.ts";
import { sessionName } from "../src/protocol/prompt-text.ts";
import { useLayout } from "./guard.ts";
import { Button, Icon } from "./parts.tsx";
import { attempt, useField } from "./store.ts";

interface Row {
  key: string;
  name: string;
  allow: boolean;
  facts: string;
  /** Something else keeps this yes from having any effect. */
  overruled?: boolean;
  title?: string;
  keep: (kept: boolean) => unknown;
}

/** A row that is forgotten keeps its place until the tab is left, so that it can be undone and no other moves up. */
function Rows({ label, rows, none }: { label: string; rows: Row[]; none: string }): VNode {
  const seen = useRef(new Map<string, Row>()).current;
  const forgotten = useRef(new Set<string>()).current;
  const layout = useLayout();
  const current = new Set(rows.map(({ key }) => key));
  for (const row of rows) seen.set(row.key, row);
  const shown = [...seen.values()].filter(({ key }) => current.has(key) || forgotten.has(key));
  if (shown.length === 0) return <p class="note dim">{none}</p>;
  return (
    <ul aria-label={label}>
      {shown.map(({ key, name, allow, facts, overruled, title, keep }) => {
        const gone = !current.has(key);
        const state = gone ? "forgotten" : overruled ? "refused by another rule" : allow ? "allowed" : "denied";
        const works = allow && !overruled;
        const flip = (): unknown => forgotten.add(key) && keep(gone);
        return (
          <li key={key} class={gone ? "item forgotten" : "item"}>
            <span class={gone ? "verdict" : `verdict ${works ? "verified" : "failed"}`}>
              <Icon name={works ? "check" : "circle-slash"} />
            </span>
            <span class="two-lines" title={title ?? name}>
              <span class="one-line">{name}</span>
              <span class="dim small one-line">
                {state} · {facts}
              </span>
            </span>
            <Button label={`${gone ? "Undo forgetting" : "Forget"} ${name}`} guard={layout} onClick={flip}>
              {gone ? "Undo" : "Forget"}
            </Button>
          </li>
        );
      })}
    </ul>
  );
}

function keyOf({ app, origin }: Remembered): string {
  return JSON.stringify([app?.id, app?.signer, origin]);
}

export function RememberedAnswers(): VNode {
  const { remembered = [], overruled = [], commands = [], fault } = useField("status").control ?? {};
  const rows = remembered.map((answer): Row => {
    const { allow, app, origin } = answer;
    return {
      key: keyOf(answer),
      name: app ? app.name : origin,
      allow,
      facts: app ? app.signer || "unsigned" : "site",
      overruled: overruled.some((each) => keyOf(each) === keyOf(answer)),
      title: app && `${app.id}\n${app.signer}`,
      keep: (kept) => attempt(setRemembered, { answer, kept }),
    };
  });
  for (const command of commands) {
    rows.push({
      key: command.digest,
      name: command.command,
      allow: true,
      facts: `command in ${command.cwd}`,
      title: `${command.command}\n${command.cwd}`,
      keep: (kept) => attempt(setCommand, { command, kept }),
    });
  }
  const none = "None yet. You are asked the first time that an agent wants an app or a site.";
  return <Rows label="Remembered answers" rows={rows} none={fault ? "They are shown once the file is fixed." : none} />;
}

export function SessionAnswers(): VNode {
  const sessions = useField("status").control?.sessions ?? [];
  const rows = sessions.flatMap((session) =>
    session.answers.map(
      (answer): Row => ({
        key: session.id + answer.key,
        name: answer.about,
        allow: answer.allow,
        facts: sessionName(session, sessions),
        keep: (kept) => attempt(setSessionAnswer, { session: session.id, answer, kept }),
      }),
    ),
  );
  return <Rows label="Answers for a session" rows={rows} none="None. These last until their agent disconnects." />;
}
