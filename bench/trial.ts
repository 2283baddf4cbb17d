// trial.ts web|desktop TOOL   Serves the whole jobs to a model that knows only the tool's help, and counts what it spends.
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import type { Reply } from "./race.ts";
import { scratchFolder } from "./servers.ts";
import { type Begun, TRIALS } from "./whole/trials.ts";

const start = TRIALS[process.argv.slice(2).join(" ")];
if (!start) throw new Error(`Name one of: ${Object.keys(TRIALS).join(", ")}`);

await using stack = new AsyncDisposableStack();
const trial = await start(stack);
const pictures = scratchFolder(stack);
const waiting = [...trial.jobs];
const scores: { job: string; solved: boolean; calls: number; bytes: number; ms: number }[] = [];
let current: Begun | undefined;
let jobStack = new AsyncDisposableStack();

async function nextJob(answer: string): Promise<string> {
  if (current) scores[scores.length - 1].solved = await current.isSolved(answer).catch(() => false);
  await jobStack.disposeAsync();
  jobStack = new AsyncDisposableStack();
  const job = waiting.shift();
  current = await job?.begin(jobStack);
  if (job) scores.push({ job: job.name, solved: false, calls: 0, bytes: 0, ms: 0 });
  else server.close();
  return current?.task ?? "That was the last job.";
}

async function call(request: string): Promise<string> {
  const score = scores.at(-1);
  if (!score) return "Ask for a job first.";
  const words = JSON.parse(request);
  const started = performance.now();
  const reply = await trial.call(words).catch(({ message }: Error): Reply => ({ text: message }));
  score.ms += Math.round(performance.now() - started);
  score.calls++;
  score.bytes += Buffer.byteLength(reply.text) + (reply.image?.length ?? 0);
  if (process.env.REPLIES) console.error(`--- ${request}\n${reply.text}`);
  if (!reply.image) return reply.text;
  const picture = join(pictures, `${scores.length}-${score.calls}.png`);
  writeFileSync(picture, reply.image);
  return `${reply.text}\nThe reply's picture is in ${picture}`;
}

const ROUTES: Record<string, (body: string) => Promise<string>> = {
  "/help": trial.help,
  "/next": nextJob,
  "/call": call,
};
const server = createServer(async (request, response) => {
  const route = ROUTES[request.url ?? ""] ?? (async () => "There is no such route.");
  const answer = await route(await text(request)).catch(({ message }: Error) => message);
  response.setHeader("Connection", "close").end(`${answer}\n`);
}).listen(0, "127.0.0.1");
await once(server, "listening");

const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
console.log(`Do ${waiting.length} jobs with one tool, in few calls and bytes.
curl -s ${origin}/help    prints the tool's help, which is not counted
curl -s ${origin}/next -d 'your answer, if the job asked a question'    ends a job and gives the next
curl -s ${origin}/call -d '${trial.example}'    makes one call`);
await once(server, "close");

const total = (of: "solved" | "calls" | "bytes" | "ms"): number =>
  scores.reduce((sum, each) => sum + Number(each[of]), 0);
console.table(scores);
console.log(
  `Solved ${total("solved")} of ${scores.length}: ${total("calls")} calls, ${total("bytes")} bytes, ${total("ms")} ms`,
);
