import * as vscode from "vscode";
import { clip, plural } from "../protocol/text.ts";
import type { Link } from "./link.ts";
import { ARMING_MS, type Status } from "./page-messages.ts";
import { inert } from "./say.ts";

/** Most calls end within milliseconds, and an item that flickered with them could not be read. */
const ACTING_LINGER_MS = 1_000;

interface Look {
  icon: string;
  state?: string;
  tooltip: string;
  command: string;
  background?: "warning" | "error";
}

const IDLE: Look = { icon: "inspect", tooltip: "No agent is acting. Show the inspector.", command: "show" };
const ACTING: Look = { icon: "loading~spin", state: "acting", tooltip: "Pause all agents", command: "pause" };

function lookOf({ control, recipes, fault, paused }: Status): Look {
  const waiting = control?.prompts.length ?? 0;
  if (recipes?.recording) {
    const state = `${recipes.recording.ended ? "unsaved recording of" : "recording"} ${inert(clip(recipes.recording.app, 30))}`;
    return { icon: "record", state, tooltip: "Finish the recording", command: "stopRecording", background: "error" };
  }
  if (paused) {
    return { icon: "debug-pause", state: "paused", tooltip: "Resume", command: "resume", background: "warning" };
  }
  if (waiting > 0) {
    const tooltip = `Show ${plural(waiting, "question")}`;
    return { icon: "shield", state: "waiting for you", tooltip, command: "show", background: "warning" };
  }
  const trouble = fault ?? control?.fault;
  const command = fault ? "show" : "openFaultyFile";
  if (trouble) return { icon: "warning", state: "needs attention", tooltip: trouble, command, background: "error" };
  return control?.sessions.some(({ acting }) => acting) ? ACTING : IDLE;
}

/** Applies each new value a moment late, so that the second click of a double click does what the first did. */
function armed<T>(first: T, apply: (value: T) => unknown): (value: T) => void {
  let wanted = first;
  let timer: NodeJS.Timeout | undefined;
  apply(first);
  return (value) => {
    if (value === wanted) return;
    wanted = value;
    clearTimeout(timer);
    timer = setTimeout(apply, ARMING_MS, value).unref();
  };
}

export function showStatus(link: Link): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Right);
  item.name = "Deskhand";
  let shown = IDLE;
  const setCommand = armed("show", (command) => {
    item.command = `deskhand.${command}`;
  });
  const setPaused = armed(false, (paused) => vscode.commands.executeCommand("setContext", "deskhand.paused", paused));
  let linger: NodeJS.Timeout | undefined;
  const paint = (look: Look): void => {
    const { icon, state, tooltip, command, background } = look;
    shown = look;
    item.text = `$(${icon}) Deskhand${state ? `: ${state}` : ""}`;
    item.tooltip = tooltip;
    setCommand(command);
    item.accessibilityInformation = { label: `Deskhand: ${state ?? "idle"}. ${tooltip}`, role: "button" };
    item.backgroundColor = background && new vscode.ThemeColor(`statusBarItem.${background}Background`);
  };
  const listener = link.onChange((status) => {
    const look = lookOf(status);
    clearTimeout(linger);
    if (look === IDLE && shown === ACTING) linger = setTimeout(paint, ACTING_LINGER_MS, look);
    else if (look !== shown) paint(look);
    setPaused(status.paused === true);
  });
  paint(IDLE);
  item.show();
  return vscode.Disposable.from(listener, { dispose: () => clearTimeout(linger) }, item);
}
