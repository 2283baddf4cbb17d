import type { App, Window } from "../drivers/driver.ts";

const BLANK =
  /^(?:about:(?:blank|srcdoc|newtab|home)|chrome-error:|(?:chrome|edge|brave|opera|arc):\/\/(?:new-?tab|startpage))/i;
const NEVER =
  /^(?:(?:chrome|moz|safari-web)-extension:|extension:|devtools:|(?:chrome|edge|brave|opera|arc|vivaldi):\/\/(?:password|settings|extensions|inspect|flags|wallet)|about:(?:logins|addons|config|preferences|debugging)|https:\/\/passwords\.google\.com(?:\/|$))/i;

/** The only wildcard: it stands first, and before a host that is more than a top-level domain. */
export const WILDCARD = /^(https?:\/\/)\*\.((?:[^*.]+\.[^*]+|localhost)(?::\d+)?)$/;

/** Stands for the page of a browser window whose address could not be read. */
const UNKNOWN_ORIGIN = "an unknown page";

function unwrap(url: string): string {
  return url.trim().replace(/^(?:view-source:|blob:|filesystem:)+/i, "");
}

/** A browser's password, extension and settings pages. */
export function isNeverOffered(url: string): boolean {
  return NEVER.test(unwrap(url));
}

/** What the user is asked about for a URL: its origin, or for a file that one file. Undefined if the app covers it. */
export function originOf(address: string, app?: App): string | undefined {
  const text = unwrap(address);
  if (text === "" || BLANK.test(text)) return undefined;
  if (!URL.canParse(text)) return UNKNOWN_ORIGIN;
  const url = new URL(text);
  if (url.origin !== "null") return url.origin;
  // Outside a browser such a page is the app's own interface or document.
  if (app && !app.traits.includes("browser")) return undefined;
  if (url.protocol === "file:") return `file://${url.host}${url.pathname}`;
  return url.host ? `${url.protocol}//${url.host}` : url.protocol;
}

/** The origins that an entry stands for. One written without a scheme stands for https and http. */
export function originsMeant(entry: string): string[] {
  const urls = entry.includes("://") ? [entry] : [`https://${entry}`, `http://${entry}`];
  return urls.filter((url) => URL.canParse(url)).flatMap((url) => originOf(url) ?? []);
}

/** Whether a rule is about an origin. One for `*.example.com` is about that host and every host under it. */
export function ruleCovers(rule: string, origin: string): boolean {
  const [, scheme, host] = WILDCARD.exec(rule) ?? [];
  if (!scheme) return rule === origin;
  return origin === scheme + host || (origin.startsWith(scheme) && origin.endsWith(`.${host}`));
}

/** `*` covers the web, and never local files. */
export function originListed(entries: string[], origin: string): boolean {
  return entries.some((entry) =>
    entry === "*" ? !origin.startsWith("file:") : originsMeant(entry).some((rule) => ruleCovers(rule, origin)),
  );
}

/** The address that the gate goes by. A browser window that will not tell is not taken for a blank one. */
export function addressOf({ url, app, kind }: Window): string | undefined {
  return url ?? (kind === "window" && app.traits.includes("browser") ? UNKNOWN_ORIGIN : undefined);
}
