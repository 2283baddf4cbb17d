/** Ten times the input may cost twelve times the time and twelve times the helper's memory. */
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { times, type Verdict, within } from "./goals.ts";
import { PANEL_PAGE } from "./interfaces/page.ts";
import { startPage } from "./interfaces/subjects.ts";
import { ADD, type PanelState, prose, type Request } from "./jobs.ts";
import { type App, counter, enterDesktop, type Place, panel } from "./native/apps.ts";
import { mousepad } from "./native/real.ts";
import { mustPicture } from "./pictures.ts";
import { type Entrant, mustHold, type Reply, race } from "./race.ts";
import { deskhandHome, helperProcess, megabytes, scratchFolder, startDeskhand } from "./servers.ts";
import type { Row, Suite } from "./suite.ts";
import { SMALL_PAGE, tablePage } from "./web/pages.ts";

interface Input {
  app: string;
  /** Not timed. */
  next(round: number): Promise<{ app?: string; request: Request; check(reply: Reply): unknown }>;
}

type Make = (size: number, place: Place, stack: AsyncDisposableStack) => Promise<Input>;

const LIMIT = 12;

/** Each size has a new helper, which has connected to the app. Its memory is what it has at its peak beyond that. */
function row(name: string, size: number, make: Make): Row<Place> {
  return {
    name: `scaling: ${name}`,
    async measure(place, stack) {
      async function lane(name: string, kind: Entrant["kind"], size: number) {
        const home = deskhandHome(stack);
        const [call, input] = await Promise.all([startDeskhand(stack, home), make(size, place, stack)]);
        await call("apps", { app: input.app });
        const helper = await helperProcess(home);
        // This sets the peak back to the present figure.
        writeFileSync(`${helper}/clear_refs`, "5");
        const before = megabytes(helper, "VmRSS");
        const prepare: Entrant["prepare"] = async (round) => {
          const {
            app = input.app,
            request: [verb, args],
            check,
          } = await input.next(round);
          return { run: () => call(verb, { app, ...args }), check };
        };
        return { name, kind, prepare, growth: () => megabytes(helper, "VmHWM") - before };
      }
      const lanes = await Promise.all([lane("Deskhand", "deskhand", size), lane("a tenth", "reference", size / 10)]);
      const scores = await race(lanes, 3);
      if (scores.some(({ failure }) => failure)) return { scores, verdicts: [] };
      const [whole, tenth] = lanes.map(({ growth }) => growth());
      const memory: Verdict = {
        text: `${times(whole / tenth)} the memory, ${whole.toFixed(0)} MB against ${tenth.toFixed(0)} (limit ${LIMIT}x)`,
        met: whole <= LIMIT * tenth,
      };
      return { scores, verdicts: [within(LIMIT, "the time")(scores[0], scores), memory] };
    },
  };
}

const holding = (request: Request, text: string) => ({ request, check: (reply: Reply) => mustHold(reply, text) });
const finding = (text: string) => holding(["snapshot", { find: text }], `"${text}" e`);

const typing = (target: string, text: string, read: () => Promise<string>) => ({
  request: ["type", { target, text, mode: "replace" }] as Request,
  check: async () => assert((await read()) === text, "The field holds other text"),
});

async function clicking(steps: number, state: () => Promise<PanelState>) {
  const { count } = await state();
  return {
    request: ["batch", { steps: Array(steps).fill({ verb: "click", ...ADD }), timeout: 15_000 }] as Request,
    check: async () => assert.equal((await state()).count, count + steps),
  };
}

const inApp =
  (
    command: (size: number, folder: string) => string[],
    next: (size: number, app: App, round: number, place: Place) => ReturnType<Input["next"]>,
  ): Make =>
  async (size, place, stack) => {
    const app = await place.open(stack, command(size, scratchFolder(stack)));
    return { app: String(app.pid), next: (round) => next(size, app, round, place) };
  };

type Page = Awaited<ReturnType<typeof startPage>>;

/** The page is loaded again for each call. */
const inPage =
  (
    html: (size: number) => string,
    next: (size: number, page: Page, round: number) => ReturnType<Input["next"]>,
  ): Make =>
  async (size, _place, stack) => {
    const page = await startPage(stack);
    return { app: page.app, next: (round) => page.load(html(size)).then(() => next(size, page, round)) };
  };

/** A new app for each call, since a second reading may come from the cache. */
const newWindow: Make = async (buttons, { open }, stack) => {
  const start = (): Promise<App> => open(stack, panel({ buttons, width: 3800 }));
  let app = await start();
  return {
    app: String(app.pid),
    async next(round) {
      if (round > 0) app = await app.stop().then(start);
      return { app: String(app.pid), ...holding(["snapshot", {}], "Add one") };
    },
  };
};

const editor = mousepad("0");
const buttonsPage = (count: number): string =>
  Array.from({ length: count }, (_, n) => `<p><button>Key ${n + 1}</button>`).join("");

function windowOfArea(pixels: number): string[] {
  const width = Math.round(Math.sqrt((pixels * 16) / 9));
  return panel({ width, height: Math.round(pixels / width), lines: 200 });
}

export const scaling: Suite<Place> = {
  start: (stack) => enterDesktop(stack, "3840x2160x24"),
  rows: [
    row(
      "type 1 MB in Mousepad",
      1_000_000,
      inApp(
        (_size, folder) => editor.app(folder),
        async (size, app, round, { raw }) => typing("textbox", prose(size, round), () => editor.state(app, raw)),
      ),
    ),
    row(
      "type 100 kB in a page",
      100_000,
      inPage(
        () => SMALL_PAGE,
        async (size, page, round) => typing('textbox "Notes"', prose(size, round), () => page.evaluate("Notes.value")),
      ),
    ),
    row(
      "find the last of 5,000 rows, GTK 3",
      5_000,
      inApp(
        (rows) => counter("gtk3", rows),
        async (rows, _app, round) => finding(`Item ${rows - 1 - round}`),
      ),
    ),
    row(
      "first snapshot of a page with 5,000 rows",
      5_000,
      inPage(tablePage, async () => holding(["snapshot", {}], "Item 5")),
    ),
    row("first snapshot of a window with 2,000 buttons", 2_000, newWindow),
    row(
      "find the last of 10,000 buttons in a page",
      10_000,
      inPage(buttonsPage, async (count) => finding(`Key ${count}`)),
    ),
    row(
      "a batch of 100 clicks, GTK 3",
      100,
      inApp(
        () => panel(),
        (steps, app) => clicking(steps, app.ask),
      ),
    ),
    row(
      "a batch of 100 clicks in a page",
      100,
      inPage(
        () => PANEL_PAGE,
        (steps, page) => clicking(steps, page.state),
      ),
    ),
    row(
      "an uncompressed screenshot of 7.5 million pixels",
      7_500_000,
      inApp(windowOfArea, async (_pixels, app) => ({
        request: ["screenshot", { preset: "none" }],
        check: (reply) => mustPicture(reply, app.window),
      })),
    ),
  ],
};
