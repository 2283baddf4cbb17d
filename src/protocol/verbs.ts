import * as z from "zod";
import { coerceFields, isRecord } from "./coerce.ts";
import { Problem } from "./errors.ts";
import { LIMITS } from "./limits.ts";
import { requireShallow } from "./nesting.ts";
import { quote } from "./text.ts";

export interface VerbDefinition {
  description: string;
  /** Whether it only reads, sends input to an app, or runs other verbs. */
  kind: "read" | "act" | "compose";
  /** What the user must have agreed to: any app that the call names, that and this very use, or what each step needs. */
  approval: "app" | "each-use" | "each-step";
  /** The arguments that the CLI takes by position, in order. */
  positional: string[];
  schema: z.ZodObject;
}

const short = z.string().max(LIMITS.target);
const text = z.string().max(LIMITS.text);
const scalar = z.union([text, z.number(), z.boolean()]);
const timeout = z.int().min(0).max(LIMITS.timeout).optional();
const app = short.min(1);
const target = short.min(1);
const place = { app, window: short.optional() };

// biome-ignore format: a list
const STATES = [
  "enabled", "disabled", "checked", "unchecked", "selected", "expanded", "collapsed", "focused", "editable", "invalid", "busy",
] as const;

/** No enum, which the tool list would repeat for every action's `expect`. */
const state = short.refine(
  (name) => STATES.some((each) => each === name),
  `must be one of ${STATES.join(", ")}`,
) as z.ZodType<(typeof STATES)[number]>;

const condition = {
  target: target.optional(),
  absent: z.boolean().optional(),
  value: scalar.optional(),
  count: z.int().min(0).optional(),
  contains: short.min(1).optional(),
  state: state.optional(),
  url: short.min(1).optional(),
  file: short.min(1).optional(),
  timeout,
};
const expectation = z.strictObject(condition);
export type Condition = z.infer<typeof expectation>;

const action = { ...place, expect: expectation.optional(), timeout, foreground: z.boolean().optional() };

export const VERBS = {
  apps: {
    description: "List running apps and attached devices. With app, list its windows and tabs.",
    kind: "read",
    approval: "app",
    positional: ["app"],
    schema: z.strictObject({ app: app.optional(), timeout }),
  },
  snapshot: {
    description:
      "Read a window as a tree with refs, visible content first. Not needed before acting: actions take names.",
    kind: "read",
    approval: "app",
    positional: ["app", "target"],
    schema: z.strictObject({
      ...place,
      target: target.optional().describe("Read only this part"),
      find: short.optional().describe("Only elements holding this text, also out of view"),
      format: z.enum(["tree", "text", "table", "html"]).optional(),
      page: z.int().min(1).optional(),
      screenshot: z.boolean().optional().describe("Add a picture"),
      timeout,
    }),
  },
  screenshot: {
    description: "Picture of a window, an element, or without app a display. Its id makes targets such as s3@120,340.",
    kind: "read",
    approval: "app",
    positional: ["app", "target"],
    schema: z.strictObject({
      ...place,
      app: app.optional(),
      target: target.optional(),
      display: z.int().min(1).optional(),
      full: z.boolean().optional().describe("The whole page"),
      region: short.optional().describe("x,y,width,height"),
      preset: z.enum(["none", "low", "medium", "high"]).optional().describe("Compression; default medium"),
      maxWidth: z.int().min(16).max(LIMITS.pictureSide).optional(),
      quality: z.int().min(1).max(100).optional(),
      format: z.enum(["jpeg", "png", "webp"]).optional(),
      tiles: short.optional().describe("Split into a grid, such as 2x2"),
      tile: short.optional().describe("Fetch a tile by its id"),
      marks: z.boolean().optional().describe("Draw refs"),
      ocr: z.boolean().optional().describe("Read the text in it"),
      timeout,
    }),
  },
  check: {
    description:
      "Assert that target exists, is absent, has value (text, number, true/false), contains text, is in state or matches count times. Without target: the window or its program's output contains text, the url holds url, file exists. With timeout (ms), wait until it holds.",
    kind: "read",
    approval: "app",
    positional: ["app", "target", "value"],
    schema: z.strictObject({
      ...place,
      app: app.optional(),
      ...condition,
      state: state.optional().describe(STATES.join(", ")),
    }),
  },
  logs: {
    description: "Read a page's console, errors and requests since it loaded, or a program's or device's output.",
    kind: "read",
    approval: "app",
    positional: ["app", "find"],
    schema: z.strictObject({
      ...place,
      kind: z.enum(["console", "network", "output"]).optional(),
      find: short.optional().describe("Only lines holding this text"),
      timeout,
    }),
  },
  open: {
    description:
      "Launch an app, start a command (your build; again restarts it), go to a url, open a file or boot a device; returns the first snapshot. A url takes your own tab for that site, unless window names one or is new.",
    kind: "act",
    approval: "app",
    positional: ["app", "url"],
    schema: z.strictObject({
      ...action,
      app: app.optional(),
      command: z.array(short).min(1).max(200).optional().describe("No shell. With url, waits for that server"),
      cwd: short.optional(),
      env: z.record(short, short).optional(),
      url: text.optional(),
      path: short.optional(),
      profile: z
        .enum(["throwaway", "debug"])
        .optional()
        .describe("throwaway: a fresh browser profile. debug: relaunch an Electron app with a debugging port"),
    }),
  },
  click: {
    description:
      'Click target, such as Save, button "OK", e12 or menu:File > Open. Returns a verdict and what changed.',
    kind: "act",
    approval: "app",
    positional: ["app", "target"],
    schema: z.strictObject({
      ...action,
      target,
      button: z.enum(["left", "right", "middle"]).optional(),
      count: z.int().min(1).max(3).optional(),
      modifiers: z.array(short).max(5).optional().describe("cmd, ctrl, alt, shift"),
      duration: z.int().min(0).max(30_000).optional().describe("Hold for ms: a long press"),
    }),
  },
  hover: {
    description: "Rest the pointer on target and return what appeared.",
    kind: "act",
    approval: "app",
    positional: ["app", "target"],
    schema: z.strictObject({ ...action, target }),
  },
  type: {
    description:
      "Put text in target (else the focused field) and read it back. Replaces a one-line field; a multi-line one that holds text needs mode. A newline never submits.",
    kind: "act",
    approval: "app",
    positional: ["app", "target", "text"],
    schema: z.strictObject({
      ...action,
      target: target.optional(),
      text,
      mode: z.enum(["replace", "append", "keys"]).optional().describe("keys: keystrokes at the caret"),
      submit: z.boolean().optional().describe("Then press Enter"),
    }),
  },
  set: {
    description:
      "Set a checkbox or switch (true/false), a slider (number), a select (option), a date, a file input (paths, one a line) or a file dialog (a path).",
    kind: "act",
    approval: "app",
    positional: ["app", "target", "value"],
    schema: z.strictObject({ ...action, target, value: scalar }),
  },
  press: {
    description: 'Press keys: "cmd+s" (cmd is Ctrl off macOS), "enter", "back", or a sequence such as "tab tab space".',
    kind: "act",
    approval: "app",
    positional: ["app", "target", "keys"],
    schema: z.strictObject({ ...action, keys: short, target: target.optional() }),
  },
  scroll: {
    description:
      "Scroll target (else the window) and return what came into view. Without direction, bring target into view.",
    kind: "act",
    approval: "app",
    positional: ["app", "target", "direction"],
    schema: z.strictObject({
      ...action,
      target: target.optional(),
      direction: z.enum(["up", "down", "left", "right"]).optional(),
      amount: z.number().positive().max(10_000).optional().describe("Pages; default 1"),
    }),
  },
  drag: {
    description: "Drag from target to another target or point, through those in via.",
    kind: "act",
    approval: "app",
    positional: ["app", "target", "to"],
    schema: z.strictObject({
      ...action,
      target,
      to: target,
      via: z.array(z.string().min(1).max(LIMITS.target)).max(LIMITS.steps).optional(),
      duration: z.int().min(0).max(30_000).optional(),
    }),
  },
  act: {
    description:
      "Run an element's own action: focus, select, open, expand, collapse, confirm, pick, increment, decrement.",
    kind: "act",
    approval: "app",
    positional: ["app", "target", "action"],
    schema: z.strictObject({ ...action, target, action: short }),
  },
  window: {
    description:
      "Move, resize, raise, minimize, maximize or close a window or tab; quit an app or shut a device down. For a page: reload, or emulate a device, size or colorScheme (none ends it).",
    kind: "act",
    approval: "app",
    positional: ["app", "action"],
    schema: z.strictObject({
      ...action,
      action: z.enum(["move", "resize", "raise", "minimize", "maximize", "close", "quit", "reload", "emulate"]),
      device: short.optional().describe("phone, tablet, iPhone SE, Pixel 7…"),
      colorScheme: z.enum(["light", "dark"]).optional(),
      x: z.int().min(-32_000).max(32_000).optional(),
      y: z.int().min(-32_000).max(32_000).optional(),
      width: z.int().min(1).max(32_000).optional(),
      height: z.int().min(1).max(32_000).optional(),
    }),
  },
  clipboard: {
    description: "Read the clipboard, or with text write it.",
    kind: "act",
    approval: "each-use",
    positional: ["text"],
    schema: z.strictObject({ text: text.optional(), timeout }),
  },
  script: {
    description: "Run JavaScript in a page, AppleScript, or a Shortcut by name. The user sees the source first.",
    kind: "act",
    approval: "each-use",
    positional: ["app", "language", "source"],
    schema: z.strictObject({
      ...action,
      language: z.enum(["javascript", "applescript", "shortcut"]),
      source: text,
      args: z.array(text).max(32).optional().describe("Passed as arguments"),
    }),
  },
  install: {
    description: "Install a .dmg, or on the device that app names an .apk or a simulator .app.",
    kind: "act",
    approval: "each-use",
    positional: ["app", "path"],
    schema: z.strictObject({ app: app.optional(), path: short, replace: z.boolean().optional(), timeout }),
  },
  batch: {
    description:
      "Run up to 100 steps in one call, each {verb, ...arguments}, inheriting app, window and foreground. Stops at the first step that is refused, failed, or unverified with no check after it.",
    kind: "compose",
    approval: "each-step",
    positional: ["app", "steps"],
    schema: z.strictObject({
      ...place,
      app: app.optional(),
      steps: z
        .array(z.looseObject({ verb: short }))
        .min(1)
        .max(LIMITS.steps),
      allowUnverified: z.boolean().optional(),
      brief: z
        .boolean()
        .optional()
        .describe("If all steps hold, omit open's snapshot and most changes. Give it when they finish the job"),
      foreground: z.boolean().optional(),
      timeout,
    }),
  },
  recipe: {
    description:
      "Save this session's successful steps as a recipe, then find and run it later in one call. On save, params maps a name to each typed value that may vary; on run, to its new value.",
    kind: "compose",
    approval: "each-step",
    positional: ["action", "name"],
    schema: z.strictObject({
      action: z.enum(["find", "save", "run", "resume", "list", "forget"]),
      name: short.optional(),
      app: app.optional(),
      query: short.optional(),
      description: short.optional(),
      params: z.record(short, scalar).optional(),
      range: short.optional().describe("Steps to save or run, such as 3-9"),
      path: short.optional().describe("A test in the workspace, *.deskhand.json, in place of name"),
      timeout,
    }),
  },
  task: {
    description: "Carry out a goal in several steps with the client's model. Done only when a final check holds.",
    kind: "compose",
    approval: "each-step",
    positional: ["goal"],
    schema: z.strictObject({ goal: short.trim().min(1), app: app.optional(), timeout }),
  },
} satisfies Record<string, VerbDefinition>;

export type VerbName = keyof typeof VERBS;
export type Args<V extends VerbName> = z.infer<(typeof VERBS)[V]["schema"]>;

/** What the arguments that most verbs share mean. Said once, since every byte of a tool list is paid for each turn. */
export const SHARED_ARGUMENTS = {
  app: "a name, a bundle or desktop id, a pid, cdp:<port>, android:<serial> or ios:<udid>",
  window: "the id or title of a window or tab; default the app's front one",
  target:
    'as a snapshot prints it: e12, Save, button "Save", row "Ann" > button "Edit", button "Edit" #2, menu:File > Save As, css:#search, s3@120,340',
  expect: "the fields of check; the action is verified only once they come to hold",
  timeout: "milliseconds",
  foreground: "allow the real pointer and keyboard; give it when a refusal asks for it",
} as const;

export function verbNamed(name: string): VerbName {
  if (Object.hasOwn(VERBS, name)) return name as VerbName;
  throw new Problem("bad-arguments", `${quote(name)} is not a verb`, { next: `Use ${Object.keys(VERBS).join(", ")}.` });
}

/** A call's arguments in the verb's own types, as far as they have one meaning. They are not checked yet. */
export function coerceArgs(verb: string, args: Record<string, unknown>): Record<string, unknown> {
  if (!Object.hasOwn(VERBS, verb)) return args;
  const fields = coerceFields(VERBS[verb as VerbName].schema.shape, args);
  const { value } = fields;
  if (verb === "set" && Array.isArray(value) && value.every((path) => /^[^\n]*\/[^\n]*$|^[^\n]+\.\w+$/.test(path)))
    fields.value = value.join("\n");
  if (Array.isArray(fields.steps) && fields.steps.length <= LIMITS.steps) fields.steps = fields.steps.map(coerceStep);
  return fields;
}

function coerceStep(step: unknown): unknown {
  if (!isRecord(step) || typeof step.verb !== "string" || "steps" in step) return step;
  const verb = step.verb.trim().toLowerCase();
  return { ...coerceArgs(verb, step), verb };
}

/** Checks a call's arguments. */
export function parseArgs<V extends VerbName>(verb: V, args: Record<string, unknown>): Args<V> {
  requireShallow(args);
  const { schema }: VerbDefinition = VERBS[verb];
  const given = coerceArgs(verb, args);
  const parsed = schema.safeParse(given);
  if (parsed.success) return parsed.data as Args<V>;
  const faults = parsed.error.issues.slice(0, 4).map((issue) => {
    const path = issue.path.join(".");
    if (issue.code === "unrecognized_keys") return `${quote([...issue.path, issue.keys[0]].join("."))} is unknown`;
    return issue.path.length === 1 && given[path] === undefined ? `${path} is missing` : `${path}: ${issue.message}`;
  });
  const tooLarge = parsed.error.issues.some((issue) => issue.code === "too_big" && issue.origin !== "number");
  throw new Problem(tooLarge ? "too-large" : "bad-arguments", faults.join("; "), {
    next: `${verb} takes ${Object.keys(schema.shape).join(", ")}.`,
  });
}
