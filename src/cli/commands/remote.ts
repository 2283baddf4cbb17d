import { RemoteClient, remoteFrom } from "../../client/remote.ts";
import { readState } from "../../protocol/messages.ts";
import { restAddress } from "../../protocol/rest.ts";
import { BUILD } from "../../shared/build.ts";
import { defaultHome, prepareHome } from "../../shared/home.ts";
import { newToken, readToken, tokenPath } from "../../shared/token.ts";
import { print, SHELL } from "../shell.ts";
import { type Command, hasFlag } from "./command.ts";

export const token: Command = {
  usage: "[--rotate]",
  summary: "Print the REST API's bearer token, or replace it",
  async run(words) {
    const home = prepareHome(defaultHome());
    print((!hasFlag(words, "rotate") && readToken(tokenPath(home))) || newToken(home));
    return 0;
  },
};

export const status: Command = {
  usage: "[--url [address]] [--token-file <file>]",
  summary: "Check the link to the helper, starting a local one if need be",
  async run(words, client) {
    const remote = remoteFrom(words);
    if (remote) {
      const { version, paused } = await new RemoteClient(remote, SHELL).status();
      print(`ok: Deskhand ${version} answers at ${remote.url}${paused ? ", paused" : ""}`);
      return 0;
    }
    const [{ paused, fault }, rest] = await Promise.all([
      client.request(readState, null),
      client.request(restAddress, null),
    ]);
    const problem = fault ?? rest.fault;
    print(`${problem ? "failed" : "ok"}: Deskhand ${BUILD.version} is running${paused ? ", paused" : ""}`);
    print(problem ?? `REST API: ${rest.url ?? "off"}`);
    return problem ? 1 : 0;
  },
};
