import { hasCode, Problem } from "../../../src/protocol/errors.ts";
import { plural, quote } from "../../../src/protocol/text.ts";
import type { Call } from "../../call.ts";
import type { App, DesktopDriver, Driver } from "../../drivers/driver.ts";
import { answersTo } from "../../gate/app-kinds.ts";
import { Programs } from "../programs/programs.ts";
import { fallbackWindows, isBroken } from "./fallback.ts";
import { instanceOf, type WindowHandle } from "./windows.ts";

const ADDRESS = /^(?:cdp|android|ios):/i;

/** Knows which apps and windows there are, across all drivers. */
export class AppRegistry {
  readonly desktop: DesktopDriver;
  /** The particular ones first, the desktop's last: the order in which they are offered a request. */
  readonly drivers: Driver[];
  readonly programs: Programs = new Programs();

  constructor(desktop: DesktopDriver, others: Driver[]) {
    this.desktop = desktop;
    this.drivers = [...others, desktop];
  }

  /** Every running app and device, and why any driver could not tell. */
  async all(call: Call, drivers: Driver[] = this.drivers): Promise<{ apps: App[]; failures: unknown[] }> {
    call.step("listing apps");
    const lists = await call.race(Promise.allSettled(drivers.map((driver) => driver.apps(call))));
    const apps = lists.flatMap((list) => (list.status === "fulfilled" ? list.value : [])).reverse();
    return {
      apps: [...new Map(apps.map((app) => [instanceOf(app), app])).values()].reverse(),
      failures: lists.flatMap((list) => (list.status === "rejected" ? [list.reason] : [])),
    };
  }

  /**
   * The running app that a name means, or undefined. `offered` keeps others out of the candidates that are listed, and
   * `favourite` picks among several copies.
   */
  async running(
    name: string,
    offered: (app: App) => boolean,
    call: Call,
    favourite?: (app: App) => boolean,
  ): Promise<App | undefined> {
    call.step("finding the app");
    if (ADDRESS.test(name)) return this.locate(name, call);
    if (/^\d+$/.test(name)) return call.race(this.desktop.identify(Number(name), call));
    const local = await call.race(this.desktop.apps(call)).catch((error: unknown) => {
      if (hasCode(error, "unavailable")) return [];
      throw error;
    });
    let matches = local.filter((app) => answersTo(app, name));
    if (matches.length === 0) {
      const installed = await call.race(this.desktop.locate(name, call)).catch(() => undefined);
      const drivers = this.drivers.filter(({ devices }) => !(devices && installed));
      const { apps, failures } = await this.all(call, drivers);
      matches = apps.filter((app) => answersTo(app, name));
      if (matches.length === 0 && local.length === 0 && failures.length > 0) throw failures.at(-1);
    } else if (favourite && !matches.some(favourite)) {
      // The favourite copy may be one that the desktop does not list, such as a headless browser.
      const drivers = this.drivers.filter((driver) => !driver.devices && driver !== this.desktop);
      matches.push(...(await this.all(call, drivers)).apps.filter((app) => answersTo(app, name) && favourite(app)));
    }
    matches = await Promise.all(matches.map((app) => this.identified(app, call)));
    const candidates = matches.filter(offered);
    if (candidates.length < 2) return candidates[0] ?? matches[0];
    // Two devices may answer to one name, and are not copies of one app.
    const chosen = favourite && candidates.every(({ id }) => id === candidates[0]?.id) && candidates.find(favourite);
    if (chosen) return chosen;
    throw new Problem("ambiguous", `${plural(candidates.length, "running app")} match ${quote(name)}`, {
      next: "Give one of these as app:",
      lines: candidates.map((app) => `${app.pid ?? app.id} (${quote(app.name)})`),
    });
  }

  /** The app with its signer and traits. The gate must not judge one that was listed unread by its name alone. */
  async identified(app: App, call: Call): Promise<App> {
    const read = app.unread ? await call.race(this.desktop.identify(app.pid ?? 0, call)) : app;
    if (!read) throw new Problem("no-app", `${quote(app.name)} has quit`);
    return read;
  }

  /** The app at an address, or an installed app, running or not. */
  locate(name: string, call: Call): Promise<App | undefined> {
    return this.firstAnswer(call, (driver) => driver.locate(name, call));
  }

  /** Offers a request to each driver in turn, until one takes it. */
  async firstAnswer<T>(
    call: Call,
    ask: (driver: Driver) => Promise<T | undefined> | undefined,
  ): Promise<T | undefined> {
    for (const driver of this.drivers) {
      const answer = await call.race(Promise.resolve(ask(driver)));
      if (answer !== undefined) return answer;
    }
    return undefined;
  }

  /** The app's windows and tabs, front first within each driver. `only` asks just one driver. */
  async handles(app: App, call: Call, only?: Driver): Promise<WindowHandle[]> {
    call.step(`listing the windows of ${quote(app.name)}`);
    const drivers = only ? [only] : this.drivers;
    const lists = await call.race(
      Promise.allSettled(
        drivers.map(async (driver) => (await driver.windows(app, call)).map((window) => ({ window, driver }))),
      ),
    );
    const handles = lists.flatMap((list) => (list.status === "fulfilled" ? list.value : []));
    const failure = lists.find((list) => list.status === "rejected");
    if (handles.length > 0 || !failure) return handles;
    const fallback = !only && isBroken(failure.reason) ? await fallbackWindows(app, this.desktop, call) : [];
    if (fallback.length === 0) throw failure.reason;
    return fallback;
  }
}
