/** The small pieces that every panel is made of. */

import type { ComponentChildren, VNode } from "preact";
import type { Result, Status } from "../src/protocol/result.ts";
import { adviceToUser, toUser } from "../src/protocol/wording.ts";
import { useArmed } from "./guard.ts";

export function Icon({ name, spin }: { name: string; spin?: boolean }): VNode {
  return <span class={`codicon codicon-${name}${spin ? " codicon-modifier-spin" : ""}`} aria-hidden="true" />;
}

interface ButtonProps {
  /** Without it, the button submits its form. */
  onClick?: () => unknown;
  children: ComponentChildren;
  /** For a screen reader, where the text alone does not say what it applies to. */
  label?: string;
  look?: "primary" | "secondary" | "link";
  disabled?: boolean;
  /** It takes no click for a moment after this has changed, nor the second click of a double click. */
  guard?: string;
}

export function Button({ onClick, children, label, look = "secondary", disabled, guard }: ButtonProps): VNode {
  const armed = useArmed(guard);
  return (
    <button
      type={onClick ? "button" : "submit"}
      class={look}
      aria-label={label}
      disabled={disabled || !armed}
      onClick={({ detail }) => (guard === undefined || detail < 2) && onClick?.()}
    >
      {children}
    </button>
  );
}

interface ToolProps {
  icon: string;
  label: string;
  onClick: () => unknown;
  pressed?: boolean;
}

/** A button that is only an icon. */
export function Tool({ icon, label, onClick, pressed }: ToolProps): VNode {
  return (
    <button type="button" class="tool" title={label} aria-label={label} aria-pressed={pressed} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}

interface FieldProps {
  label: string;
  value: string;
  onInput: (text: string) => void;
  secret?: boolean;
  /** It keeps line breaks, and Enter makes one. */
  multiline?: boolean;
}

const MOST_LINES = 6;

export function Field({ label, value, onInput, secret, multiline }: FieldProps): VNode {
  const shared = {
    class: "grow",
    "aria-label": label,
    placeholder: label,
    value,
    onInput: (event: Event): void => onInput((event.currentTarget as HTMLInputElement).value),
  };
  if (secret) return <input type="password" {...shared} />;
  if (!multiline) return <input type="text" {...shared} />;
  return <textarea rows={Math.min(MOST_LINES, value.split("\n").length)} {...shared} />;
}

export function Empty({
  icon,
  title,
  children,
}: {
  icon?: string;
  title: string;
  children?: ComponentChildren;
}): VNode {
  return (
    <div class="empty">
      {icon && <Icon name={icon} spin={icon === "loading"} />}
      <strong>{title}</strong>
      {children}
    </div>
  );
}

const VERDICT_ICONS: Record<Status | "running", string> = {
  ok: "eye",
  verified: "pass-filled",
  unverified: "question",
  failed: "error",
  refused: "circle-slash",
  running: "loading",
};

export function VerdictIcon({ status }: { status: Status | "running" }): VNode {
  return (
    <span class={`verdict ${status}`}>
      <Icon name={VERDICT_ICONS[status]} spin={status === "running"} />
    </span>
  );
}

const CHANGES: Record<string, string> = { "+": "added", "-": "removed", "~": "changed" };

/** Evidence and changed lines, as the agent read them. */
export function Lines({ lines }: { lines: string[] }): VNode | null {
  if (lines.length === 0) return null;
  return (
    <div class="lines">
      {lines.map((line, index) => (
        <div key={index} class={CHANGES[line[0] ?? ""]}>
          {line}
        </div>
      ))}
    </div>
  );
}

/** The result of something that the user ran. */
export function Outcome({ result }: { result: Result }): VNode {
  const { status, summary, evidence, changes, data } = result;
  const advice = adviceToUser(result.next);
  return (
    <div class="outcome" role="status">
      <p>
        <VerdictIcon status={status} />
        <span>
          {status}: {toUser(summary)}
        </span>
      </p>
      <Lines lines={[...evidence, ...changes, ...(data?.lines ?? [])]} />
      {advice && <p>{advice}</p>}
    </div>
  );
}

export function Facts({ facts }: { facts: [string, ComponentChildren][] }): VNode {
  return (
    <dl class="facts">
      {facts
        .filter(([, value]) => value !== undefined && value !== "")
        .map(([name, value]) => [<dt key={name}>{name}</dt>, <dd key={`${name} value`}>{value}</dd>])}
    </dl>
  );
}
