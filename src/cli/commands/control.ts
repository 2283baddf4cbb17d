import { connectIfRunning } from "../../client/connect.ts";
import { readState, remember, setPaused, setStopped, shutDown } from "../../protocol/messages.ts";
import { plural, quote } from "../../protocol/text.ts";
import { dial } from "../../shared/dial.ts";
import { defaultHome, prepareHome, socketPath } from "../../shared/home.ts";
import { setSuccessor } from "../../shared/succession.ts";
import { print, SHELL } from "../shell.ts";
import { type Command, hasFlag, oneWord, requirePerson } from "./command.ts";

function deciding(decision: "allow" | "deny" | "forget", summary: string): Command {
  return {
    usage: "<app|origin>",
    summary,
    async run(words, client) {
      const subject = oneWord(words, "one app or origin");
      if (decision === "allow") await requirePerson(`Let agents see and use ${quote(subject)} from now on?`);
      print(await client.request(remember, { subject, decision }));
      return 0;
    },
  };
}

export const allow: Command = deciding("allow", "Let agents use an app or a site; needs a person at a terminal");
export const deny: Command = deciding("deny", "Keep agents out of an app or a site");
export const forget: Command = deciding("forget", "Drop the remembered answer, so that you are asked again");

export const pause: Command = {
  usage: "[session]",
  summary: "Halt every agent now, or stop one session, until you resume",
  async run([session], client) {
    await (session
      ? client.request(setStopped, { session, stopped: true })
      : client.request(setPaused, { paused: true }));
    print(session ? "Stopped." : "Paused.");
    return 0;
  },
};

export const resume: Command = {
  usage: "[session]",
  summary: "Lift the pause, or one session's stop; needs a person at a terminal",
  async run([session], client) {
    await requirePerson(session ? "Resume this session?" : "Resume all agents?");
    await (session
      ? client.request(setStopped, { session, stopped: false })
      : client.request(setPaused, { paused: false }));
    const stopped = (await client.request(readState, null)).sessions.filter((each) => each.stopped);
    print(`Resumed.${stopped.length > 0 ? ` Still stopped: ${stopped.map(({ id }) => id).join(", ")}.` : ""}`);
    return 0;
  },
};

export const sessions: Command = {
  usage: "[--json]",
  summary: "List the agents' sessions, open questions and remembered answers",
  async run(words, client) {
    const json = hasFlag(words, "json");
    const state = await client.request(readState, null);
    const lines = [
      `${plural(state.sessions.length, "session")}${state.paused ? ", paused" : ""}`,
      ...state.sessions.map(
        ({ id, client: name, calls, acting, stopped }) =>
          `${id}  ${quote(name)}  ${plural(calls, "call")}  ${stopped ? "stopped" : acting ? "acting" : "idle"}`,
      ),
      ...state.prompts.map(
        ({ client: name, action, app }) =>
          `waiting: ${quote(name)} wants to ${action}${app ? ` (${quote(app.name)})` : ""}`,
      ),
      ...state.remembered.map(
        ({ allow: yes, app, origin }) =>
          `${yes ? "allowed" : "denied"}: ${app ? `${quote(app.name)} (${app.id})` : origin}`,
      ),
      ...(state.commands ?? []).map(({ command, cwd }) => `allowed: ${command} in ${quote(cwd)}`),
    ];
    print(json ? JSON.stringify(state) : lines.join("\n"));
    return 0;
  },
};

export const stop: Command = {
  usage: "",
  summary: "End the helper; the next call starts it again",
  async run() {
    const home = prepareHome(defaultHome());
    const running = await dial(socketPath(home));
    running?.destroy();
    // Another build's helper leaves at the greeting, to make way for one that is not coming.
    const peer = await connectIfRunning(home, SHELL);
    await peer?.request(shutDown, null);
    await peer?.closed;
    setSuccessor(home, undefined);
    print(running ? "The helper has stopped." : "The helper is not running.");
    return 0;
  },
};
