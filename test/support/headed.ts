import { onTestFinished } from "vitest";
import { startDeskhand } from "./agent.ts";
import { startBrowser, startSite } from "./browser.ts";
import { startDesktop } from "./desktop.ts";

/** A browser with a window on a private desktop, a site and Deskhand, until the test ends. */
export async function startHeaded() {
  const desktop = await startDesktop();
  onTestFinished(() => desktop.stop());
  const { env } = desktop;
  const [browser, site, deskhand] = await Promise.all([
    startBrowser({ headed: true, env }),
    startSite(),
    startDeskhand({ env }),
  ]);
  onTestFinished(async () => void (await Promise.all([deskhand.stop(), browser.stop(), site.stop()])));
  return { browser, site, deskhand };
}
