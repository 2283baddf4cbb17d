/** What the user must agree to before something is opened in an app. */

import { statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import type { App, OpenRequest } from "../drivers/driver.ts";
import type { Need } from "./needs.ts";

const RUNNABLE =
  /\.(?:desktop|command|tool|terminal|app|workflow|scpt|sh|appimage|jar|pkg|webloc|fileloc|inetloc)\/?$/i;
const WEB = /^(?:https?|about|chrome|edge|brave|opera|(?:chrome|moz|safari-web)-extension|devtools):/;
const DEBUGGING =
  "A debugging port has no password: any program on this computer can control the app through it until the app quits. If the app is running it is quit first, and unsaved work may be lost.";

function isRunnable(path: string): boolean {
  const stats = statSync(path);
  return RUNNABLE.test(path) || (stats.isFile() && (stats.mode & 0o111) !== 0);
}

/** A file or a link may start another program, which the app's approval does not cover. */
export function needsOfOpening(app: App, { url, path, profile }: OpenRequest, action: string): Need[] {
  const link = app.traits.includes("device") ? undefined : url;
  const page = link !== undefined && WEB.test(link) ? link : undefined;
  const needs: Need[] = [{ kind: "access", app, shown: page, action }];
  if (path !== undefined && app.traits.includes("browser")) {
    needs.push({ kind: "access", app, shown: pathToFileURL(path).href, action: "open a file from this computer" });
  } else if (path !== undefined && isRunnable(path)) {
    needs.push({
      kind: "file",
      app,
      action: "open a file that can run as a program",
      detail: path,
      key: path,
      covers: "opening this file again",
    });
  } else if (path === undefined && link !== undefined && !page) {
    needs.push({
      kind: "file",
      app,
      action: "open a link that may start another program",
      detail: link,
      key: link,
      covers: "opening this link again",
    });
  }
  if (profile === "debug") {
    needs.push({
      kind: "relaunch",
      app,
      action: "start it with a debugging port",
      detail: DEBUGGING,
      key: "",
      covers: "every such restart",
    });
  }
  return needs;
}
