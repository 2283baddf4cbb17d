/** The calls by which a page has the browser ask the user. No event of the protocol tells of such a question. */
import type { Question } from "../../measurements.ts";

interface Asking {
  owner: string;
  methods: string;
  about: Question;
  /** The browser asks only while one of these is undecided. Without any, it asks each time. */
  permissions?: string[];
}

export const ASKING_CALLS: Asking[] = [
  {
    owner: "Geolocation",
    methods: "getCurrentPosition watchPosition",
    about: "location",
    permissions: ["geolocation"],
  },
  {
    owner: "window.Notification",
    methods: "requestPermission",
    about: "notifications",
    permissions: ["notifications"],
  },
  { owner: "PushManager", methods: "subscribe", about: "notifications", permissions: ["notifications"] },
  { owner: "MediaDevices", methods: "getUserMedia", about: "media", permissions: ["camera", "microphone"] },
  { owner: "MediaDevices", methods: "getDisplayMedia", about: "screen" },
  { owner: "Clipboard", methods: "read readText", about: "clipboard", permissions: ["clipboard-read"] },
  { owner: "CredentialsContainer", methods: "get create", about: "passkey" },
  { owner: "Bluetooth", methods: "requestDevice", about: "device" },
  { owner: "USB", methods: "requestDevice", about: "device" },
  { owner: "HID", methods: "requestDevice", about: "device" },
  { owner: "Serial", methods: "requestPort", about: "device" },
  { owner: "Navigator", methods: "requestMIDIAccess", about: "device", permissions: ["midi"] },
  { owner: "PaymentRequest", methods: "show", about: "payment" },
];

/** A browser that decides for itself has done so by then. */
export const DECIDING_MS = 400;
const wait = window.setTimeout.bind(window);

interface Options extends CredentialRequestOptions, MediaStreamConstraints {}

/** A passkey that is offered in a field's suggestions brings no dialog, and may never be chosen. */
export function isSilent({ about }: Asking, [options]: unknown[]): boolean {
  const { publicKey, mediation } = (options ?? {}) as Options;
  return about === "passkey" && (!publicKey || mediation === "conditional");
}

async function isUndecided({ about, permissions }: Asking, options: Options | undefined): Promise<boolean> {
  const unwanted = about === "media" ? [!options?.video && "camera", !options?.audio && "microphone"] : [];
  const states = permissions
    ?.filter((name) => !unwanted.includes(name))
    .map(async (name) => (await navigator.permissions.query({ name } as PermissionDescriptor)).state);
  return !states || (await Promise.all(states)).includes("prompt");
}

/** How a call went on: it waits for the user, or it has ended, with an error or without. */
type Outcome = { open?: true; error?: unknown };

/** Makes the call, and tells `then` its outcome once, just before the page hears of it. Returns what the page gets. */
export function asking(
  call: Asking,
  args: unknown[],
  proceed: () => unknown,
  then: (outcome: Outcome) => void,
): unknown {
  let told = false;
  const tell = (outcome: Outcome): void => {
    if (!told) then(outcome);
    told = true;
  };
  const fail = (error: unknown): never => {
    tell({ error });
    throw error;
  };
  // Geolocation answers through callbacks, of which the second is for a refusal.
  if (call.about === "location" && typeof args[0] === "function") {
    for (const [at, callback] of [args[0], args[1]].entries()) {
      args[at] = (answer: unknown): void => {
        tell({});
        if (typeof callback === "function") callback(answer);
      };
    }
  }
  wait(async () => {
    if (!told && (await isUndecided(call, args[0] as Options).catch(() => false))) tell({ open: true });
  }, DECIDING_MS);
  try {
    const result = proceed();
    if (!(result instanceof Promise)) return result;
    return result.then((value) => {
      tell({});
      return value;
    }, fail);
  } catch (error) {
    return fail(error);
  }
}
