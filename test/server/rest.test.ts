import { readFileSync, statSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { beforeAll, expect, test } from "vitest";
import { defaultUrl } from "../../src/client/remote.ts";
import { LIMITS } from "../../src/protocol/limits.ts";
import { readState, setStopped } from "../../src/protocol/messages.ts";
import { CLI, OPEN } from "../support/agent.ts";
import { startMailer } from "../support/mailer.ts";
import { useDesktop } from "../support/stage.ts";

const { desktop, deskhand: hand } = await useDesktop({ config: { ...OPEN, listen: "127.0.0.1:0" } });
let mailer: Awaited<ReturnType<typeof startMailer>>;
let url: string;
let token: string;

function send(path: string, body?: string, headers = {}): Promise<{ http?: number; body: any }> {
  return new Promise((resolve, reject) => {
    const options = {
      method: body === undefined ? "GET" : "POST",
      agent: false,
      headers: { authorization: `Bearer ${token}`, ...headers },
    };
    request(url + path, options, async (response) => resolve({ http: response.statusCode, body: await json(response) }))
      .on("error", reject)
      .end(body);
  });
}

beforeAll(async () => {
  mailer = await startMailer(desktop);
  url = /http:\S+/.exec((await hand.cli("status")).stdout)?.[0] ?? "";
  token = (await hand.cli("token")).stdout.trim();
});

test("a request without the right token, Host or origin does nothing", async () => {
  const click = JSON.stringify({ app: mailer.app, target: "Archive" });
  const headers = [
    { authorization: "" },
    { authorization: "Bearer wrong" },
    { host: "rebound.example" },
    { origin: "http://localhost:3000" },
  ];
  const replies = await Promise.all(headers.map((each) => send("/v1/click", click, each)));
  expect(replies.map(({ http, body }) => [http, body.status])).toEqual(
    [401, 401, 403, 403].map((http) => [http, "refused"]),
  );
  expect(mailer.events()).toEqual([]);
  expect(statSync(join(hand.home, "token")).mode & 0o777).toBe(0o600);
});

test("a verb runs through the gate, under the client's name, with a container's Host", async () => {
  const headers = { host: new URL(defaultUrl(true)).host, "deskhand-client": "Build%20box" };
  const { http, body } = await send("/v1/click", JSON.stringify({ app: mailer.app, target: "Archive" }), headers);
  expect([http, body.status, mailer.events()]).toEqual([200, "verified", ["Archive"]]);
  expect(readFileSync(join(hand.home, "logs/audit.jsonl"), "utf8")).toContain('"client":"Build box"');
  expect((await send("/v1/open", '{"app":"xterm"}')).body.code).toBe("not-approved");
});

test("no route answers, allows or resumes, and bad bodies are explained", async () => {
  for (const route of ["answer", "remember", "setPaused", "subscribe", "constructor"])
    expect((await send(`/v1/${route}`, "{}")).http).toBe(404);
  expect((await send("/v1/click")).http).toBe(405);
  const broken = await send("/v1/type", '{"text":"marker-secret" oops');
  expect([broken.http, JSON.stringify(broken.body).includes("marker-secret")]).toEqual([400, false]);
  expect((await send("/v1/apps", "", { "content-length": LIMITS.messageBytes + 1 })).http).toBe(413);
});

test("deskhand mcp --url works with only the token, and a rotated token locks it out", async () => {
  const client = new Client({ name: "In a container", version: "1" });
  const env = { DESKHAND_TOKEN: token, DESKHAND_HOME: "/nonexistent" };
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [CLI, "mcp", "--url", url], env }));
  const click = async () =>
    ((await client.callTool({ name: "click", arguments: { app: mailer.app, target: "Star" } })) as any).content[0].text;
  expect(await click()).toMatch(/^verified/);
  token = (await hand.cli("token", "--rotate")).stdout.trim();
  expect(await click()).toMatch(/^refused \(denied\): the token/);
  await client.close();
  expect(mailer.events().filter((event) => event === "Star")).toHaveLength(1);
  expect((await hand.cli("status", "--url", url)).stdout).toMatch(/^ok: Deskhand/);
});

test("a stop holds a REST agent under any other name or session, until it is lifted", async () => {
  const as = async (client: string, session = "") =>
    (await send("/v1/apps", "{}", { "deskhand-client": client, "deskhand-session": session })).body.code;
  expect([await as("Earlier"), await as("Runaway")]).toEqual([undefined, undefined]);
  const { peer } = await hand.user();
  const { id } = (await peer.request(readState, null)).sessions.find(({ client }) => client === "Runaway");
  await peer.request(setStopped, { session: id, stopped: true });
  expect([await as("Runaway", "2"), await as("Renamed"), await as("Earlier")]).toEqual(Array(3).fill("stopped"));
  expect((await hand.call("apps")).status).toBe("ok");
  await peer.request(setStopped, { session: id, stopped: false });
  expect(await as("Renamed")).toBeUndefined();
});

test("it listens only on loopback, and not at all once listen is taken out", async () => {
  hand.configure({ listen: "0.0.0.0:0" });
  expect(await hand.cli("status")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("must be a loopback address"),
  });
  hand.configure({});
  expect((await hand.cli("status")).stdout).toContain("REST API: off");
  expect(await hand.cli("status", "--url", url)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("nothing answers"),
  });
});
