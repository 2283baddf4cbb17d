import "@vscode/codicons/dist/codicon.css";
import "./styles/base.css";
import "./styles/frame.css";
import "./styles/panels.css";
import { render } from "preact";
import { feedOpened, navigated, ready, runsChanged, statusChanged } from "../src/extension/page-messages.ts";
import * as feed from "../src/protocol/inspector.ts";
import { App } from "./app.tsx";
import { on } from "./host.ts";
import { attempt, NOTHING_SHOWN, show, state, update } from "./store.ts";

function merged(entries: feed.Entry[]): feed.Entry[] {
  const byId = new Map([...state.entries, ...entries].map((entry) => [entry.id, entry]));
  return [...byId.values()].sort((a, b) => a.id - b.id).slice(-feed.TIMELINE_LENGTH);
}

on(statusChanged, (status) => update({ status }));
on(runsChanged, (runs) => update({ runs }));
on(feedOpened, (entries) => {
  update({ entries });
  show(state.subject);
});
on(navigated, ({ tab, subject }) => {
  if (tab) update({ tab });
  if (subject) show(subject);
});
on(feed.showingChanged, (showing) => {
  const [was, now] = [state.showing?.window, showing.window];
  update({ showing, ...(was?.app === now?.app && was?.id === now?.id ? {} : NOTHING_SHOWN) });
  const { subject } = state;
  if (subject.app && !subject.known && now && !showing.asked) {
    update({ subject: { ...subject, known: { id: now.appId, name: now.appName } } });
  }
});
on(feed.frameChanged, (frame) => update({ frame }));
on(feed.treeChanged, (tree) => update({ tree }));
on(feed.entriesChanged, (entries) => update({ entries: merged(entries) }));
on(feed.timelineCleared, () => update({ entries: [], still: undefined }));

render(<App />, document.body.appendChild(document.createElement("main")));
void attempt(ready, null);
