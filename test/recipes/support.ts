import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { CLI, type Deskhand, type Reply } from "../support/agent.ts";

export type Call = (verb: string, args?: object) => Promise<Reply>;

/** Asserts the status, and shows the whole reply if it is another. */
export function must(reply: Reply, status = "verified"): Reply {
  expect(reply.status, reply.text).toBe(status);
  return reply;
}

/** The first ref after `before` in a reply. */
export function refAfter({ text }: Reply, before: string): string {
  const [ref] = /\be\d+\b/.exec(text.slice(text.indexOf(before) + before.length)) ?? [];
  if (!ref || !text.includes(before)) throw new Error(`There is no ref after ${before} in:\n${text}`);
  return ref;
}

export function fileOf({ home }: Deskhand, name: string): string {
  return readFileSync(join(home, "recipes", `${name}.json`), "utf8");
}

/** Starts `deskhand record`, and gives the way to press Enter in its terminal. */
export async function record(deskhand: Deskhand, app: string, name: string) {
  const child = spawn(process.execPath, [CLI, "record", app, name], { env: deskhand.env });
  onTestFinished(() => void child.kill());
  const [output, exited] = [text(child.stdout), once(child, "exit")];
  expect(String((await once(child.stderr, "data"))[0])).toMatch(/^Recording what you do in/);
  return async () => {
    child.stdin.write("\n");
    expect([(await exited)[0], await output]).toEqual([0, expect.stringMatching(/^ok: saved/)]);
    const steps = JSON.parse(fileOf(deskhand, name)).steps;
    return steps.map(({ verb, target, text: typed, value, keys }) =>
      [verb, target, typed ?? value ?? keys].join(" ").trim(),
    );
  };
}

/** A page whose `log` is the truth. Each of its buttons logs its name. */
export const DESK = `<title>Desk</title>
<p>Signed in as Priscilla Private</p>
<label>Name <input id="who"></label>
<label>Password <input id="pass" type="password"></label>
<label>City <select id="city"><option>Oslo<option>Lima<option>Kyiv</select></label>
<label><input id="urgent" type="checkbox"> Urgent</label>
<button id="add">Add</button>
<button id="count">Count</button>
<button id="nothing">Nothing</button>
<button id="details">Details</button>
<label>Message <input id="message"></label>
<p id="status" role="status">Ready</p>
<ul id="list"></ul>
<dialog id="box"><p>Account of Priscilla Private</p><button id="ok">OK</button></dialog>
<script>
  const log = (window.log = []);
  const $ = (id) => document.getElementById(id);
  function item(text) {
    const li = $("list").appendChild(document.createElement("li"));
    li.appendChild(document.createElement("span")).textContent = text;
    const star = li.appendChild(document.createElement("button"));
    star.textContent = "Star";
    star.onclick = () => { log.push("star " + text); star.textContent = "Starred"; };
  }
  $("add").onclick = () => {
    log.push(["add", $("who").value, $("pass").value, $("city").value, $("urgent").checked].join(" "));
    item($("who").value);
    $("status").textContent = "Added by Priscilla at " + new Date().toISOString();
  };
  let count = 0;
  $("count").onclick = () => { log.push("count"); $("status").textContent = "Count " + ++count; };
  $("details").onclick = () => { log.push("details"); $("box").showModal(); };
  $("ok").onclick = () => { log.push("ok"); $("box").close(); };
  $("message").onkeydown = ({ key, target }) => {
    if (key !== "Enter") return;
    log.push("sent " + target.value);
    item(target.value);
    target.value = "";
  };
</script>`;
