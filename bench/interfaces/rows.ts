/** Each verb through each interface. The rows fill one table together, with a line for each verb. */
import { startWorkbench } from "../../test/extension/support/workbench.ts";
import { times } from "../goals.ts";
import { mustBeDone, storeRecipe } from "../jobs.ts";
import { enterDesktop, type Place } from "../native/apps.ts";
import { mustPicture } from "../pictures.ts";
import { type Entrant, race, type Score } from "../race.ts";
import { type CallTool, deskhandHome, freeAddress, type Home, runCommand, sayYes, startDeskhand } from "../servers.ts";
import type { Row, Suite } from "../suite.ts";
import { rounded } from "../table.ts";
import { commandLine, editor, rest } from "./doors.ts";
import { SUBJECT_JOBS, type Subject, type SubjectJob, startPage, startPanel } from "./subjects.ts";

interface Setting {
  home: Home;
  subjects: Record<string, Subject>;
  /** By name. */
  doors: Record<string, CallTool>;
}

const EMPTY_NODE: Entrant = {
  name: "node -e 0",
  kind: "reference",
  prepare: async () => ({ run: () => runCommand([process.execPath, "-e", "0"]), check() {} }),
};

/** What each interface is held against, and the most that it may take of that. */
const BASELINES: Record<string, [name: string, limit: number]> = {
  CLI: [EMPTY_NODE.name, 1.5],
  REST: ["MCP", 1.25],
  editor: ["MCP", 1.25],
};

function cell(column: string, scores: Score[]): string {
  const msOf = (wanted: string): number => (scores.find(({ name }) => name === wanted) as Score).ms;
  const ms = msOf(column);
  if (Number.isNaN(ms)) return "**failed**";
  const time = rounded(ms);
  if (!BASELINES[column]) return time;
  const [baseline, limit] = BASELINES[column];
  const ratio = ms / msOf(baseline);
  const net = column === "CLI" ? `, net ${times((ms - msOf("MCP")) / msOf(baseline))}` : "";
  return `${time} (${ratio <= limit ? times(ratio) : `**${times(ratio)}**`}${net})`;
}

function row(columns: string[], where: string, verb: string, job: SubjectJob): Row<Setting> {
  return {
    name: `interface: ${verb}, ${where}, ${columns.join(" ")}`,
    async measure({ home, subjects, doors }, stack) {
      if (job.prompts) await sayYes(stack, home);
      const { app, state, reset } = subjects[where];
      const entrants = Object.entries(doors).map(
        ([name, call]): Entrant => ({
          name,
          kind: "deskhand",
          async prepare() {
            if (job.needsReset) await reset();
            const before = await state();
            const [tool, args] = job.request(before);
            return {
              run: () => call(tool, { app, foreground: where === "App" ? job.foreground : undefined, ...args }),
              check: (reply) => (verb === "screenshot" ? mustPicture(reply) : mustBeDone(job, reply, before, state)),
            };
          },
        }),
      );
      const scores = await race([...entrants, ...(doors.CLI ? [EMPTY_NODE] : [])], 5);
      const cells = Object.fromEntries(columns.map((column) => [`${where}: ${column}`, cell(column, scores)]));
      return { scores, verdicts: [], grid: { line: `\`${verb}\``, cells } };
    },
  };
}

const rowsOf = (columns: string[]): Row<Setting>[] =>
  Object.entries(SUBJECT_JOBS).flatMap(([where, jobs]) =>
    Object.entries(jobs).map(([verb, job]) => row(columns, where, verb, job)),
  );

async function subjectsAt(place: Place, stack: AsyncDisposableStack, home: Home): Promise<Omit<Setting, "doors">> {
  storeRecipe(home);
  return { home, subjects: { App: await startPanel(place, stack, { lines: 1000 }), Page: await startPage(stack) } };
}

export const interfaces: Suite<Setting> = {
  async start(stack) {
    const [place, listen] = [await enterDesktop(stack), await freeAddress()];
    const home = deskhandHome(stack, { listen });
    const MCP = await startDeskhand(stack, home);
    await MCP("apps", {});
    const doors = { MCP, CLI: commandLine(stack, home), REST: await rest(listen, home) };
    return { ...(await subjectsAt(place, stack, home)), doors };
  },
  rows: rowsOf(["MCP", "CLI", "REST"]),
};

/** Apart from the others, so that they do not share the cores with an editor. It has an MCP baseline of its own. */
export const inEditor: Suite<Setting> = {
  async start(stack) {
    const workbench = stack.adopt(await startWorkbench(), (it) => it.stop());
    await workbench.startServer();
    const home = { DESKHAND_HOME: workbench.deskhand.home };
    const place = await enterDesktop(stack, workbench.desktop);
    return {
      ...(await subjectsAt(place, stack, home)),
      doors: { MCP: await startDeskhand(stack, home), editor: editor(workbench) },
    };
  },
  rows: rowsOf(["editor"]),
};
