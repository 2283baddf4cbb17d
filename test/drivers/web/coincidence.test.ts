/** Dead buttons beside things that happen anyway. `DEAD_CLICKS=200` makes it the full measurement, and prints the counts. */
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { setTimeout as delay } from "node:timers/promises";
import { afterAll, beforeAll, expect, test } from "vitest";
import { WebSocketServer } from "ws";
import { type Page, useWeb } from "../../support/web.ts";

const CLICKS = Number(process.env.DEAD_CLICKS ?? 6);
const TABS = CLICKS > 20 ? 8 : 2;
const WORDS = "lunch deploy review join standup coffee release ticket call budget".split(" ");
const NEWS = `const words = ${JSON.stringify(WORDS)}; let told = 0; const news = () => words[told++ % 10] + " " + words[told % 7];
  const often = (tell) => setTimeout(() => { tell(); often(tell) }, 500 + Math.random() * 3000);`;

const web = useWeb();
let server: WebSocketServer;
let socket: string;

beforeAll(async () => {
  server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  await once(server, "listening");
  socket = `ws://127.0.0.1:${(server.address() as AddressInfo).port}`;
  server.on("connection", (client, { url }) => {
    client.on("message", (data) => {
      const [, id] = /"requestId":(\d+),"do":"pin"/.exec(String(data)) ?? [];
      if (id) setTimeout(() => client.send(JSON.stringify({ requestId: Number(id), text: `Done ${id}` })), 30);
      if (String(data) === "hello") client.send(JSON.stringify({ text: "Welcome" }));
    });
    void (async () => {
      for (let told = 0; url === "/busy" && client.readyState === client.OPEN; told++) {
        await delay(500 + Math.random() * 3000);
        client.send(JSON.stringify({ id: told, text: `${WORDS[told % 10]} ${WORDS[told % 7]}` }));
      }
    })();
  });
});
afterAll(() => {
  for (const client of server.clients) client.terminate();
  server.close();
});

/** Buttons that work, each in its own way, which every background has beside it. */
const WORKING: Record<string, string> = {
  Direct: "done()",
  Timer: "setTimeout(done, 100)",
  Request: "fetch('/api').then(done)",
  Socket: "room.send(JSON.stringify({ requestId: ++asked, do: 'pin' }))",
  Worker: "helper.postMessage({ id: ++asked })",
};

function pageWith(dead: Record<string, string>, background: string, room = "quiet"): string {
  const buttons = Object.entries({ ...dead, ...WORKING }).map(
    ([name, code]) => `<button onclick="${code}">${name}</button>`,
  );
  return `<title>Room</title><div style="margin-top: 120px">${buttons.join(" ")}</div><p id=result>Nothing</p>
<ul id=feed style="height: 200px; overflow: auto"></ul><script>${NEWS}
  var hits = 0, asked = 0, keptFetch = fetch.bind(window), keptTimeout = setTimeout.bind(window);
  function done() { result.textContent = "Done " + words[hits++ % 10] }
  function post(text) { feed.prepend(Object.assign(document.createElement("li"), { textContent: text })) }
  const workerOf = (code) => new Worker(URL.createObjectURL(new Blob([code])));
  var helper = workerOf("onmessage = ({ data }) => postMessage({ id: data.id, result: 1 })"); helper.onmessage = done;
  var room = new WebSocket("${socket}/${room}");
  room.onmessage = ({ data }) => { const { requestId, text } = JSON.parse(data); requestId ? done() : post(text) };
</script>${background}`;
}

interface Background {
  dead: Record<string, string>;
  html: string;
  room?: string;
  /** A person keeps clicking elsewhere in the page. */
  person?: true;
  /** Runs in the page before each dead click. */
  before?: string;
}

const BACKGROUNDS: Record<string, Background> = {
  "a chat over a WebSocket": {
    dead: { Join: "room.send('join')", Call: "room.send(JSON.stringify({ id: ++asked, do: 'call' }))" },
    html: "",
    room: "busy",
  },
  "a person who clicks": {
    dead: { Dead: "", Slow: "setTimeout(() => {}, 700)" },
    html: `<button style="position: fixed; left: 0; top: 0; width: 300px; height: 100px" onclick="post(news()); field.value += 'x'">Theirs</button><input id=field aria-label=Theirs>`,
    person: true,
  },
  "a menu that any click closes": {
    dead: { Dead: "" },
    html: "<div role=menu id=menu hidden><button role=menuitem>Dead item</button></div><script>onclick = () => { menu.hidden = true }</script>",
    before: "menu.hidden = false",
  },
  "toasts from a timer": {
    dead: { Idle: "keptTimeout(() => {}, 100)", Peek: "keptFetch('/api')" },
    html: `<script>often(() => { const toast = Object.assign(document.createElement("p"), { role: "status", textContent: news() });
      document.body.append(toast); setTimeout(() => toast.remove(), 2000) })</script>`,
  },
  "a dashboard that a worker feeds": {
    dead: { Refresh: "feeder.postMessage('refresh')" },
    html: `<table id=board>${"<tr><td>Service<td>idle".repeat(6)}</table><script>
      var feeder = workerOf(${JSON.stringify(`${NEWS} often(() => postMessage(news()))`)});
      feeder.onmessage = ({ data }) => { board.rows[told++ % 6].cells[1].textContent = data }</script>`,
  },
};

async function open(html: string): Promise<Page> {
  const page = await web.show(html);
  await expect.poll(() => page.evaluate("room.readyState"), { timeout: 20_000 }).toBe(1);
  return page;
}

async function keepClicking(page: Page, signal: AbortSignal): Promise<void> {
  const press = (type: string) =>
    page.send("Input.dispatchMouseEvent", { type, x: 50, y: 50, button: "left", clickCount: 1 });
  while (!signal.aborted) {
    await Promise.all([press("mousePressed"), press("mouseReleased")]);
    await delay(100 + Math.random() * 400);
  }
}

/** The replies that were not `verified`, of one click on each working button. */
async function unconfirmed(page: Page): Promise<string[]> {
  const replies = [];
  for (const target of Object.keys(WORKING)) {
    const hits = await page.evaluate("hits");
    const { status, text } = await page.call("click", { target });
    // A person's press in the middle of a click takes that click away.
    if (status !== "verified" && (await page.evaluate("hits")) > hits) replies.push(text);
  }
  return replies;
}

function tell(line: string): void {
  if (process.env.DEAD_CLICKS) process.stderr.write(`${line}\n`);
}

test.each(Object.entries(BACKGROUNDS))(
  "no dead click is verified beside %s",
  async (name, { dead, html, room, person, before }) => {
    const targets = [...Object.keys(dead), ...(before ? ["Dead item"] : [])];
    const wrong: string[] = [];
    const missed: string[] = [];
    let sent = 0;
    async function inOneTab(): Promise<void> {
      const page = await open(pageWith(dead, html, room));
      const end = new AbortController();
      const clicking = person && keepClicking(page, end.signal);
      try {
        while (sent < CLICKS) {
          const target = `"${targets[sent++ % targets.length]}"`;
          if (before) await page.evaluate(before);
          const { status, text } = await page.call("click", { target });
          if (status !== "unverified") wrong.push(text);
        }
        missed.push(...(await unconfirmed(page)));
      } finally {
        end.abort();
        await clicking;
      }
    }
    await Promise.all(Array.from({ length: TABS }, inOneTab));
    const working = TABS * Object.keys(WORKING).length;
    tell(
      `${name}: ${wrong.length} wrong of ${sent} dead clicks, ${working - missed.length} of ${working} working confirmed`,
    );
    expect(wrong).toEqual([]);
    expect(missed).toEqual([]);
  },
  400_000,
);

test("in a quiet page every working button is confirmed, also one whose answer names no request", async () => {
  async function inOneTab(): Promise<string[]> {
    const page = await open(pageWith({ Greet: "room.send('hello')" }, ""));
    const { status, text } = await page.call("click", { target: "Greet" });
    return [...(status === "verified" ? [] : [text]), ...(await unconfirmed(page))];
  }
  const missed = [];
  const rounds = CLICKS > 20 ? TABS : 1;
  for (let round = 0; round < rounds; round++) missed.push(...(await inOneTab()));
  tell(`quiet: ${rounds * 6 - missed.length} of ${rounds * 6} working confirmed`);
  expect(missed).toEqual([]);
}, 400_000);

test("such an answer is shown, and is no proof, in a page that has had news", async () => {
  const page = await open(pageWith({ Greet: "room.send('hello')" }, ""));
  await page.call("snapshot");
  await page.evaluate(
    "new Promise((resolve) => setTimeout(() => resolve(post('Ann has left')), 3100 - performance.now()))",
  );
  expect((await page.call("click", { target: "Greet" })).text).toMatch(/^unverified.*nothing ties this .* "Welcome"/s);
});

test("news that came too late to be an answer counts against the next, which comes in time", async () => {
  const page = await open(
    pageWith(
      { Poke: "feeder.postMessage(wait)" },
      `<script>var wait = 500;
    var feeder = workerOf("onmessage = ({ data }) => setTimeout(() => postMessage('Bo has left'), data)");
    feeder.onmessage = ({ data }) => post(data)</script>`,
    ),
  );
  await page.call("snapshot");
  await expect.poll(() => page.evaluate("performance.now()")).toBeGreaterThan(3000);
  expect((await page.call("click", { target: "Poke" })).status).toBe("unverified");
  await expect.poll(() => page.evaluate("feed.children.length")).toBe(1);
  await page.evaluate("wait = 0");
  expect((await page.call("click", { target: "Poke" })).status).toBe("unverified");
});
