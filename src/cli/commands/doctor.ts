import { parseArgs } from "node:util";
import { messageOf, Problem } from "../../protocol/errors.ts";
import { type Diagnosis, diagnose, repair } from "../../protocol/messages.ts";
import { BUILD } from "../../shared/build.ts";
import { defaultHome } from "../../shared/home.ts";
import { print } from "../shell.ts";
import { type Command, requirePerson } from "./command.ts";

export const doctor: Command = {
  usage: "[--fix] [--json]",
  summary: "Try each capability, and say what to do about each that fails",
  async run(words, client) {
    const { values } = parseArgs({ args: words, options: { fix: { type: "boolean" }, json: { type: "boolean" } } });
    const checks: Diagnosis[] = await client.request(diagnose, null).then(
      (found) => [
        { name: "helper", status: "ok", detail: `version ${BUILD.version}, home ${defaultHome()}` },
        ...found,
      ],
      (error: unknown) => [
        {
          name: "helper",
          status: "failed",
          detail: messageOf(error),
          fix: error instanceof Problem ? error.next : undefined,
        },
      ],
    );
    const lines = checks.map(
      ({ name, status, detail, fix }) =>
        `${status.padEnd(7)}${name}: ${detail}${fix && status !== "ok" ? `\n       ${fix}` : ""}`,
    );
    print(values.json ? JSON.stringify(checks) : lines.join("\n"));
    const failed = checks.filter(({ status }) => status === "failed");
    for (const { name } of values.fix ? failed.filter(({ repairable }) => repairable) : []) {
      await requirePerson(`Fix ${name} now?`);
      print(await client.request(repair, { name }));
    }
    return failed.length > 0 ? 1 : 0;
  },
};
