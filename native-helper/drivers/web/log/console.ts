/** Words what a page writes to its console, much as the browser's own console would. */
import type { Protocol } from "devtools-protocol";
import { type Frame, framesIn, framesOf, withoutStack } from "./stack.ts";

type Value = Protocol.Runtime.RemoteObject;

export interface Message {
  text: string;
  /** Where it came from, innermost first. */
  frames: Frame[];
}

function previewText({ properties, subtype, overflow }: Protocol.Runtime.ObjectPreview): string {
  const items = properties.map(({ name, type, value, valuePreview }) => {
    const text = valuePreview ? previewText(valuePreview) : type === "string" ? JSON.stringify(value) : value || type;
    return subtype === "array" ? text : `${name}: ${text}`;
  });
  const list = [...items, ...(overflow ? ["…"] : [])].join(", ");
  return subtype === "array" ? `[${list}]` : `{${list}}`;
}

function textOf({ type, subtype, value, description, preview }: Value): string {
  if (subtype === "error") return withoutStack(description ?? "");
  if (preview && (!subtype || subtype === "array")) return previewText(preview);
  return description ?? (type === "undefined" ? type : String(value));
}

function framesOfError(values: Value[]): Frame[] {
  return framesIn(values.find(({ subtype }) => subtype === "error")?.description ?? "");
}

export function consoleMessage({ args, stackTrace }: Protocol.Runtime.ConsoleAPICalledEvent): Message {
  const [first, ...rest] = args;
  const fill = (specifier: string): string => {
    const value = specifier === "%%" ? undefined : rest.shift();
    if (!value) return specifier === "%%" ? "%" : specifier;
    return specifier === "%c" ? "" : textOf(value);
  };
  const head = first?.type === "string" ? String(first.value).replace(/%[sdifoOc%]/g, fill) : first && textOf(first);
  const thrown = framesOfError(args);
  return {
    text: [head, ...rest.map(textOf)].join(" ").trim(),
    frames: thrown.length > 0 ? thrown : framesOf(stackTrace),
  };
}

export function exceptionMessage(details: Protocol.Runtime.ExceptionDetails): Message {
  const { text, exception, stackTrace, url, lineNumber: line, columnNumber: column } = details;
  const frames = [
    framesOfError(exception ? [exception] : []),
    framesOf(stackTrace),
    url && line + column > 0 ? [{ url, line, column }] : [],
  ];
  return {
    text: exception ? textOf(exception) : text.replace(/^Uncaught (\(in promise\) )?/, ""),
    frames: frames.find(({ length }) => length > 0) ?? [],
  };
}
