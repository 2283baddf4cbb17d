import type { ComponentChildren, VNode } from "preact";
import { ready, type Tab } from "../src/extension/page-messages.ts";
import { setPaused } from "../src/protocol/messages.ts";
import { plural } from "../src/protocol/text.ts";
import { Access } from "./access.tsx";
import { Agents } from "./agents.tsx";
import { Cards } from "./cards.tsx";
import { Elements } from "./elements/elements.tsx";
import { useBanners } from "./guard.ts";
import { Button, Empty, Icon, Tool } from "./parts.tsx";
import { Recipes } from "./recipes.tsx";
import { Stage } from "./stage.tsx";
import { attempt, command, update, useField } from "./store.ts";
import { Timeline } from "./timeline/timeline.tsx";

const TABS: Record<Tab, { title: string; Panel: () => VNode }> = {
  elements: { title: "Elements", Panel: Elements },
  timeline: { title: "Timeline", Panel: Timeline },
  recipes: { title: "Recipes", Panel: Recipes },
  access: { title: "Access", Panel: Access },
};
const ORDER = Object.keys(TABS) as Tab[];

interface BannerProps {
  icon: string;
  tone: "warning" | "error";
  text: string;
  children: ComponentChildren;
}

function Banner({ icon, tone, text, children }: BannerProps): VNode {
  return (
    <div class={`banner ${tone}`} role="alert">
      <Icon name={icon} />
      <span class="grow">{text}</span>
      {children}
    </div>
  );
}

function Banners(): VNode {
  const { control, recipes } = useField("status");
  const recording = recipes?.recording;
  const guard = useBanners();
  return (
    <>
      {control?.fault && (
        <Banner icon="error" tone="error" text={`Every app is refused until this is fixed. ${control.fault}`}>
          <Button onClick={() => command("openFaultyFile")}>Fix</Button>
        </Banner>
      )}
      {control?.paused && (
        <Banner icon="debug-pause" tone="warning" text="All agents are paused.">
          <Button look="primary" guard={guard} onClick={() => attempt(setPaused, { paused: false })}>
            Resume
          </Button>
        </Banner>
      )}
      {recording && (
        <Banner
          icon="record"
          tone="error"
          text={`${recording.ended ? "Unsaved recording of" : "Recording"} ${recording.app}: ${plural(recording.steps, "step")}`}
        >
          <Button look="primary" onClick={() => command("stopRecording")}>
            Finish
          </Button>
        </Banner>
      )}
    </>
  );
}

/** It lies over the page, so that nothing moves under a pointer that is about to try again. */
function Complaint(): VNode | null {
  const complaint = useField("complaint");
  if (!complaint) return null;
  return (
    <div class="complaint">
      <Banner icon="error" tone="error" text={complaint}>
        <Tool icon="close" label="Dismiss" onClick={() => update({ complaint: undefined })} />
      </Banner>
    </div>
  );
}

function Tabs(): VNode {
  const tab = useField("tab");
  const { Panel } = TABS[tab];
  const onKeyDown = ({ key }: KeyboardEvent): void => {
    const at = ORDER.indexOf(tab);
    const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % ORDER.length, Home: 0, End: -1 }[key];
    if (to === undefined) return;
    update({ tab: ORDER.at(to) });
    document.getElementById(`tab-${ORDER.at(to)}`)?.focus();
  };
  return (
    <div class="details">
      <div class="tabs" role="tablist" aria-label="Inspector" onKeyDown={onKeyDown}>
        {ORDER.map((each) => (
          <button
            key={each}
            id={`tab-${each}`}
            type="button"
            role="tab"
            aria-selected={each === tab}
            aria-controls="panel"
            tabIndex={each === tab ? 0 : -1}
            onClick={() => update({ tab: each })}
          >
            {TABS[each].title}
          </button>
        ))}
      </div>
      <div id="panel" role="tabpanel" aria-labelledby={`tab-${tab}`}>
        <Panel />
      </div>
    </div>
  );
}

const BODY = (
  <>
    <Banners />
    <Cards />
    <div class="body">
      <div class="overview">
        <Stage />
        <Agents />
      </div>
      <Tabs />
    </div>
    <Complaint />
  </>
);

export function App(): VNode {
  const { control, starting, fault, paused } = useField("status");
  // The same element each time, so that a change of status renders only the parts that read it.
  if (control) return BODY;
  if (starting) return <Empty icon="loading" title="Starting Deskhand…" />;
  return (
    <Empty icon="debug-disconnect" title={fault ? "Deskhand could not start" : "Deskhand's helper has stopped"}>
      <p>{fault ?? (paused ? "All agents stay paused." : "It starts again with an agent's next call.")}</p>
      <Button look="primary" onClick={() => attempt(ready, null)}>
        {fault ? "Try Again" : "Start It Now"}
      </Button>
    </Empty>
  );
}
