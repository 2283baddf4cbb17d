// worker.ts ROW...   Measures these rows, which are of one suite, and sends main.ts each outcome.
import { brokenRow, type Suite } from "./suite.ts";
import { SUITES } from "./suites.ts";

const names = process.argv.slice(2);
const suite = SUITES.find(({ rows }) => rows.some(({ name }) => name === names[0])) as Suite<unknown>;

// The desktop, the browsers and the servers all leave when their pipes close.
process.on("disconnect", () => process.exit());
{
  await using shared = new AsyncDisposableStack();
  const starting = suite.start(shared);
  for (const row of suite.rows.filter(({ name }) => names.includes(name))) {
    await using stack = new AsyncDisposableStack();
    process.send?.(await starting.then((setting) => row.measure(setting, stack)).catch(brokenRow));
  }
}
process.disconnect();
