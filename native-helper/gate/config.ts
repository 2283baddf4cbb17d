import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { StoredFile } from "../store.ts";

const names = z.array(z.string().trim().min(1)).default([]);

const schema = z.strictObject({
  $schema: z.string().optional(),
  allowApps: names.describe('Names or ids of apps that agents may use without asking. "*" covers ordinary apps.'),
  denyApps: names.describe("Names or ids of apps that are never offered."),
  allowOrigins: names.describe("Sites that agents may use without asking, such as example.com or *.example.com."),
  allowCommands: z
    .array(z.union([z.string().trim().min(1), z.array(z.string()).min(1)]))
    .default([])
    .describe("The first words of commands that agents may start without asking, such as npm start."),
  allowFiles: z
    .array(z.string().regex(/^(?:\/|~\/)/, "must be a whole path"))
    .default([])
    .describe("Folders where agents may upload and check files, and save tests, without asking."),
  allowScripts: names.describe("Sites where agents may run JavaScript without asking."),
  onlyStartedApps: z.boolean().default(false).describe("Offer an agent only the apps that it started."),
  confirmDestructive: z.boolean().default(true).describe("Ask before controls such as Delete, Send and Pay."),
  approvalTimeoutSec: z.number().positive().max(86_400).default(120).describe("How long a question stays open."),
  foreground: z
    .string()
    .trim()
    .toLowerCase()
    .pipe(z.enum(["allow", "ask", "never"]))
    .default("allow")
    .describe("Whether agents may use the real pointer and keyboard."),
  listen: z
    .union([z.string().trim(), z.int(), z.literal(false)])
    .nullish()
    .describe("A loopback address for the REST API."),
  adbPath: z.string().optional().describe("Where adb is."),
  idleExitSec: z.number().positive().max(86_400).default(300).describe("How long the helper stays with no client."),
});

export type Config = z.infer<typeof schema>;

export const DEFAULTS: Config = schema.parse({});

/** For an editor to check the file against. Every setting has a default, so none is required. */
export function configSchema(): object {
  return {
    ...z.toJSONSchema(schema, { target: "draft-7" }),
    required: [],
    allowComments: true,
    allowTrailingCommas: true,
  };
}

export function configFile(home: string): StoredFile<Config> {
  return new StoredFile(join(home, "config.json"), "Deskhand's configuration", schema, DEFAULTS);
}

const FOREGROUND_RIGHTS = { never: 0, ask: 1, allow: 2 };

/** For each setting: `saved` without whatever it allows that `before` did not. */
const NO_LOOSER: { [K in keyof Config]-?: (before: Config[K], saved: Config[K]) => Config[K] } = {
  $schema: (_, saved) => saved,
  allowApps: (before, saved) => saved.filter((entry) => before.includes(entry)),
  denyApps: (before, saved) => [...saved, ...before.filter((entry) => !saved.includes(entry))],
  allowOrigins: (before, saved) => saved.filter((entry) => before.includes(entry)),
  allowCommands: (before, saved) => saved.filter((entry) => before.some((old) => isDeepStrictEqual(old, entry))),
  allowFiles: (before, saved) => saved.filter((entry) => before.includes(entry)),
  allowScripts: (before, saved) => saved.filter((entry) => before.includes(entry)),
  onlyStartedApps: (before, saved) => before || saved,
  confirmDestructive: (before, saved) => before || saved,
  approvalTimeoutSec: (_, saved) => saved,
  foreground: (before, saved) => (FOREGROUND_RIGHTS[saved] > FOREGROUND_RIGHTS[before] ? before : saved),
  listen: (before, saved) => (saved || saved === 0 ? before : saved),
  // It names a program that the helper runs.
  adbPath: (before) => before,
  idleExitSec: (_, saved) => saved,
};

/** The settings of `saved` that allow more than `before` did, each with the value to use in its place. */
export function loosenedSettings(before: Config, saved: Config): [name: keyof Config, value: unknown][] {
  return (Object.keys(NO_LOOSER) as (keyof Config)[]).flatMap((name): [keyof Config, unknown][] => {
    const value = (NO_LOOSER[name] as (was: unknown, is: unknown) => unknown)(before[name], saved[name]);
    return isDeepStrictEqual(value, saved[name]) ? [] : [[name, value]];
  });
}
