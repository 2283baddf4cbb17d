/** The window on show: what it is, and its picture. */
import type { ComponentChildren, VNode } from "preact";
import { useMemo } from "preact/hooks";
import { type Frame, keysAt } from "../src/protocol/inspector.ts";
import type { Point, Rect } from "../src/protocol/node.ts";
import { rowAt } from "./elements/rows.ts";
import { request } from "./host.ts";
import { Button, Empty, Icon, Tool } from "./parts.tsx";
import { Outline, Picture } from "./picture.tsx";
import { command, show, update, useField } from "./store.ts";

function Subject(): VNode {
  const subject = useField("subject");
  const shown = useField("showing")?.window;
  const title = shown?.title === shown?.appName ? "" : shown?.title;
  const toggle = (): void => show({ all: subject.all, ...(!subject.app && { app: shown?.app, window: shown?.id }) });
  return (
    <div class="bar">
      <button type="button" class="subject" title="Inspect another app or window" onClick={() => command("inspect")}>
        <Icon name={subject.app ? "window" : "hubot"} />
        <span class="one-line">
          {shown?.appName ?? subject.known?.name ?? (subject.app ? "Choose an app" : "Following the agent")}{" "}
          <span class="dim">{title}</span>
        </span>
        <Icon name="chevron-down" />
      </button>
      {(shown || subject.app) && (
        <Tool
          icon="refresh"
          label={shown?.live !== false ? "Refresh" : "Refresh (this app is otherwise read again only after each call)"}
          onClick={() => show(subject)}
        />
      )}
      {(shown || subject.app) && (
        <Tool icon={subject.app ? "pinned" : "pin"} label="Stay on this app" pressed={!!subject.app} onClick={toggle} />
      )}
    </div>
  );
}

function Mat({ frame: { area }, children }: { frame: Frame; children: ComponentChildren }): VNode {
  return (
    <div class="mat" style={{ "--ratio": area.width / area.height }}>
      {children}
    </div>
  );
}

function Live({ frame, name }: { frame: Frame; name: string }): VNode {
  const rows = useField("tree")?.value?.rows;
  const { acted, asked } = useField("showing") ?? {};
  const keys = { acted, asked: asked?.key, selected: useField("selected"), hovered: useField("hovered") };
  const bounds = useMemo(
    () =>
      new Map<string | undefined, Rect | undefined>(
        rows?.map((row) => [row.key, row.offscreen ? undefined : row.bounds]),
      ),
    [rows],
  );
  const keyAt = (point: Point | undefined): string | undefined => point && rowAt(rows ?? [], point)?.key;
  // Sizes do not tell what lies over what, so a click asks the app.
  const pick = async (point: Point): Promise<void> => {
    const onTop = new Set(await request(keysAt, point).catch(() => []));
    const reachable = rows?.filter(({ key }) => onTop.size === 0 || onTop.has(key));
    update({ selected: rowAt(reachable ?? [], point)?.key, tab: "elements" });
  };
  return (
    <Mat frame={frame}>
      <Picture
        frame={frame}
        alt={`Live picture of ${name}`}
        onPoint={(point) => update({ hovered: keyAt(point) })}
        onPick={pick}
      >
        {Object.entries(keys).map(([kind, key]) => (
          <Outline key={kind} kind={kind} area={frame.area} bounds={bounds.get(key)} />
        ))}
      </Picture>
    </Mat>
  );
}

function Scene(): VNode {
  const [showing, frame, subject] = [useField("showing"), useField("frame"), useField("subject")];
  const choose = (
    <Button look="primary" onClick={() => command("inspect")}>
      Inspect an App
    </Button>
  );
  if (showing?.fault && showing.asked)
    return (
      <Empty icon="shield" title="Waiting for your answer">
        <p>{showing.fault}</p>
      </Empty>
    );
  if (showing?.fault) {
    return (
      <Empty icon="window" title="Nothing to show">
        <p>{showing.fault}</p>
        {choose}
        {subject.app && <Button onClick={() => show({})}>Follow the Agent</Button>}
      </Empty>
    );
  }
  if (showing && !showing.window) {
    return (
      <Empty icon="inspect" title="No agent has used an app yet">
        <p>When one does, you see its window here as it works.</p>
        {choose}
      </Empty>
    );
  }
  if (frame?.value) return <Live frame={frame.value} name={showing?.window?.appName ?? ""} />;
  if (!frame) return <Empty icon="loading" title="Looking…" />;
  return (
    <Empty icon="eye-closed" title="No picture">
      <p>{frame.fault}</p>
      <Button onClick={() => command("checkPermissions")}>Check Permissions</Button>
    </Empty>
  );
}

export function Stage(): VNode {
  const still = useField("still");
  if (!still) {
    return (
      <section class="stage" aria-label="Window">
        <Subject />
        <Scene />
      </section>
    );
  }
  return (
    <section class="stage" aria-label="Window">
      <div class="bar past">
        <Icon name="history" />
        <span class="grow one-line">{still.caption}</span>
        <Button onClick={() => update({ still: undefined })}>Back to Live</Button>
      </div>
      <Mat frame={still.frame}>
        <Picture frame={still.frame} alt={still.caption}>
          <Outline kind="acted" area={still.frame.area} bounds={still.outline} />
        </Picture>
      </Mat>
    </section>
  );
}
