import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { mcpClients } from "../../connect/clients.ts";
import { connectClient, disconnectClient } from "../../connect/connect.ts";
import { setOnPath } from "../../connect/launcher.ts";
import { Problem } from "../../protocol/errors.ts";
import { fold } from "../../protocol/text.ts";
import { defaultHome } from "../../shared/home.ts";
import { print } from "../shell.ts";
import type { Command } from "./command.ts";

function clientIds(): string {
  return mcpClients()
    .map(({ id }) => id)
    .join(", ");
}

function connecting(wanted: boolean, summary: string): Command {
  return {
    usage: "<client>|path [--file <config>]",
    summary,
    get details(): string[] {
      return [`The clients are ${clientIds()}.`];
    },
    async run(words) {
      const { values, positionals } = parseArgs({
        args: words,
        options: { file: { type: "string" } },
        allowPositionals: true,
      });
      const name = fold(positionals.join(" "));
      const installation = { home: defaultHome(), dist: import.meta.dirname };
      const known = mcpClients().find(({ id, title }) =>
        [id, title, title.replace(" ", "-")].some((each) => fold(each) === name),
      );
      const client = known && { ...known, file: resolve(values.file ?? known.file) };
      if (client) print(wanted ? connectClient(client, installation) : disconnectClient(client));
      else if (name === "path") print(setOnPath(installation, wanted));
      else throw new Problem("bad-arguments", "name a client", { next: `Use ${clientIds()}, or path.` });
      return 0;
    },
  };
}

export const connect: Command = connecting(
  true,
  "Add Deskhand to an MCP client's configuration, or put it on the PATH",
);
export const disconnect: Command = connecting(false, "Undo connect");
