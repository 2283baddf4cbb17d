import type { VNode } from "preact";
import { wishOf } from "../src/extension/page-messages.ts";
import { type Answer, answerPrompt, type Prompt } from "../src/protocol/messages.ts";
import { ANSWER_LABELS, coversText, sessionName } from "../src/protocol/prompt-text.ts";
import { useBanners } from "./guard.ts";
import { Button, Facts, Icon } from "./parts.tsx";
import { attempt, useField } from "./store.ts";

const ICONS: Record<Prompt["kind"], string> = {
  access: "shield",
  destructive: "warning",
  script: "code",
  command: "terminal",
  install: "desktop-download",
  clipboard: "clippy",
  upload: "cloud-upload",
  file: "file",
  relaunch: "debug-restart",
  foreground: "record-keys",
  resume: "debug-continue",
  settings: "settings-gear",
};

/** Characters that reorder or hide text could make a script or a message read as something else. */
function laidBare(text: string): string {
  return text.replace(
    /[\u200b\u202a-\u202e\u2066-\u2069]/g,
    (char) => `[U+${char.charCodeAt(0).toString(16).toUpperCase()}]`,
  );
}

function Card({ prompt, ahead }: { prompt: Prompt; ahead: string }): VNode {
  const { id, kind, client, session, action, app, origin, window, detail, covers, answers } = prompt;
  const sessions = useField("status").control?.sessions ?? [];
  const narrowest: Answer | undefined = answers.find((answer) => answer !== "deny");
  return (
    <section class={`card ${kind}`} aria-labelledby={id}>
      <h2 id={id}>
        <Icon name={ICONS[kind]} />
        <span>
          <b>{laidBare(sessionName({ id: session, client }, sessions))}</b> wants to {laidBare(wishOf(prompt))}
        </span>
      </h2>
      <Facts
        facts={[
          kind === "access" ? ["Action", laidBare(action)] : ["App", app && laidBare(app.name)],
          ["Id", app && laidBare(app.id)],
          ["Signer", app && laidBare(app.signer || "unsigned")],
          ["Site", origin],
          [origin ? "Tab" : "Window", window && laidBare(window)],
        ]}
      />
      {detail && <pre>{laidBare(detail)}</pre>}
      {covers && <p class="covers">{laidBare(coversText(covers))}</p>}
      <div class="buttons">
        {answers.map((answer) => (
          <Button
            key={answer}
            look={answer === narrowest ? "primary" : "secondary"}
            guard={ahead}
            onClick={() => attempt(answerPrompt, { id, answer })}
          >
            {ANSWER_LABELS[answer]}
          </Button>
        ))}
      </div>
    </section>
  );
}

/** The open questions. None takes the focus: a key meant for something else must not answer one. */
export function Cards(): VNode {
  const prompts = useField("status").control?.prompts ?? [];
  const banners = useBanners();
  const ids = prompts.map(({ id }) => id);
  return (
    <div class="cards" aria-live="assertive">
      {prompts.map((prompt, index) => (
        <Card key={prompt.id} prompt={prompt} ahead={banners + ids.slice(0, index).join()} />
      ))}
    </div>
  );
}
