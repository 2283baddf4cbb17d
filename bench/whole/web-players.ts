/** How each peer does a turn in a page. */
import type { Step } from "../race.ts";
import type { Action, Ask, Player, Target, Wanted } from "./play.ts";

export type WebPlayer = (ask: Ask, request: (...words: any[]) => Step) => Player;

const json = JSON.stringify;
const chord = (keys: string): string => keys.replace("ctrl", "Control");

const followsLink = (actions: Action[]): boolean =>
  actions.some((action) => "on" in action && action.on.role === "link");
/** A job that ends with a link needs only the address that it led to. */
const needsOnlyAddress = (actions: Action[], { texts, targets }: Wanted): boolean =>
  followsLink(actions) && texts.length + targets.length === 0;

/** The handle that a snapshot gives to a target. One in an item is the last of its role before the item's text. */
function handleIn(snapshot: string, { role, name, item }: Target, handle: RegExp): string | undefined {
  const lines = (item ? snapshot.slice(0, Math.max(snapshot.indexOf(json(item)), 0)) : snapshot).split("\n");
  // The peers give a rich-text editor no role, and leave the spaces around a name.
  const bare = role === "textbox" ? /editable \[|generic value=/ : RegExp(role);
  const named = RegExp(`${role === "text" ? "" : role} "${RegExp.escape(name ?? "")}\\s*"`);
  const fits = lines.filter((line) => (name ? named : bare).test(line));
  return handle.exec(fits.at(item ? -1 : 0) ?? "")?.[1];
}

/** The lines that hold a text, as from `grep -i`. */
const grep = (lines: string, text: string): string =>
  lines
    .split("\n")
    .filter((line) => line.toLowerCase().includes(text.toLowerCase()))
    .join("\n");

/** One `batch` a turn, which ends in the smallest snapshot that will do. */
export const agentBrowser: WebPlayer = (ask, request) => {
  let seen = "";
  function on(target: Target, command: string, ...rest: string[]): string[] {
    const ref = handleIn(seen, target, /ref=(e\d+)/);
    if (ref) return [command, `@${ref}`, ...rest];
    if (target.role === "text") return [command, `xpath=//*[text()='${target.name}']`];
    return ["find", "role", target.role, command, ...rest, "--name", target.name ?? ""];
  }
  function commandsOf(action: Action): string[][] {
    switch (action.do) {
      case "open":
        return [["open", action.url]];
      case "click":
      case "tick":
        return [on(action.on, "click")];
      case "double-click":
        return [on(action.on, "dblclick")];
      case "fill":
        return [on(action.on, "fill", action.text)];
      case "submit":
        return [on(action.on, "fill", action.text), ["press", "Enter"]];
      case "choose":
        return [on(action.on, "click"), ...["wait", "click"].map((command) => [command, `[title="${action.text}"]`])];
      case "retype":
        return [
          ["press", "Control+a"],
          ["keyboard", "inserttext", action.text],
          ["press", "Enter"],
        ];
      case "press":
        return [["press", chord(action.keys)]];
      case "wait":
        return [["wait", "--text", action.text]];
      default:
        return [];
    }
  }
  return {
    async turn(actions, wanted) {
      const { controlsOnly, echo } = wanted;
      const sought = actions.find((action) => action.do === "find");
      const snapshot = ["snapshot", controlsOnly ? "-i" : "-c", "--delta"];
      // A snapshot straight after a link would be of a page that is still empty.
      const loading = followsLink(actions);
      const shown = echo ? ["wait", "--text", echo] : needsOnlyAddress(actions, wanted) ? ["get", "url"] : snapshot;
      const look = sought ? ["read"] : shown;
      const commands = [
        ...actions.flatMap(commandsOf),
        ...(loading ? [["wait", "--load", "domcontentloaded"]] : []),
        look,
      ].map((words) => words.map((word) => json(word)).join(" "));
      const batch = request("batch", "--bail", ...commands);
      // It is run from a shell, where a model would pipe a long page through grep.
      seen = (await ask(sought ? async () => ({ text: grep((await batch()).text, sought.text) }) : batch)) + seen;
    },
  };
};

function locator({ role, name, item }: Target): string {
  const within = item ? `page.getByRole("listitem").filter({ hasText: ${json(item)} })` : "page";
  if (role === "textbox" && !name) return 'page.locator("[contenteditable=true]")';
  if (role === "text") return `${within}.getByText(${json(name)}, { exact: true })`;
  return `${within}.getByRole(${json(role)}, ${json({ name, exact: true })}).first()`;
}

function statementsOf(action: Action): string[] {
  const on = "on" in action ? locator(action.on) : "";
  const enter = 'page.keyboard.press("Enter")';
  switch (action.do) {
    case "open":
      return [`page.goto(${json(action.url)})`];
    case "click":
    case "tick":
      return [`${on}.click()`];
    case "double-click":
      return [`${on}.dblclick()`];
    case "fill":
      return [`${on}.fill(${json(action.text)})`];
    case "submit":
      return [`${on}.fill(${json(action.text)})`, enter];
    case "choose":
      return [`${on}.click()`, `page.getByText(${json(action.text)}, { exact: true }).last().click()`];
    case "retype":
      return [`page.locator(":focus").fill(${json(action.text)})`, enter];
    case "press":
      return [`page.keyboard.press(${json(chord(action.keys))})`];
    case "wait":
      return [`page.getByText(${json(action.text)}).first().waitFor()`];
    default:
      return [];
  }
}

const pageLines = (text: string): string => `(${grep})(document.body.innerText, ${json(text)})`;

/** One script a turn, which returns the snapshot or the text that was awaited. */
export const playwright: WebPlayer = (ask, request) => ({
  turn(actions, wanted) {
    const { echo } = wanted;
    const sought = actions.find((action) => action.do === "find");
    const shown = echo
      ? `page.getByText(${json(echo)}).first().innerText()`
      : needsOnlyAddress(actions, wanted)
        ? "page.url()"
        : 'page.locator("body").ariaSnapshot()';
    const look = sought ? `page.evaluate(${json(pageLines(sought.text))})` : shown;
    const statements = actions.flatMap(statementsOf).map((statement) => `await ${statement};`);
    return ask(
      request("browser_run_code_unsafe", { code: `async (page) => { ${statements.join(" ")} return ${look}; }` }),
    );
  },
});

/** It has no batch. The last call of a turn brings the snapshot where it can. */
export const devtools: WebPlayer = (ask, request) => {
  let seen = "";
  async function call(tool: string, args: object = {}): Promise<boolean> {
    const reply = await ask(request(tool, args));
    const looked = reply.includes("uid=");
    if (looked) seen = reply;
    return looked;
  }
  async function uid(target: Target): Promise<string | undefined> {
    const known = (): string | undefined => handleIn(seen, target, /uid=(\S+)/);
    if (!known()) await call("take_snapshot");
    return known();
  }
  async function act(action: Action, includeSnapshot: boolean): Promise<boolean> {
    const on = "on" in action ? { uid: await uid(action.on) } : {};
    switch (action.do) {
      case "open":
        return call("navigate_page", { url: action.url });
      case "fill":
        return call("fill", { ...on, value: action.text, includeSnapshot });
      case "submit":
        await call("fill", { ...on, value: action.text });
        return call("press_key", { key: "Enter", includeSnapshot });
      case "choose":
        await call("click", { ...on, includeSnapshot: true });
        return call("click", { uid: await uid({ role: "text", name: action.text }), includeSnapshot });
      case "retype":
        await call("press_key", { key: "Control+a" });
        return call("type_text", { text: action.text, submitKey: "Enter" });
      case "press":
        return call("press_key", { key: chord(action.keys), includeSnapshot });
      case "wait":
        return call("wait_for", { text: [action.text] });
      case "find":
        return call("evaluate_script", { function: `() => ${pageLines(action.text)}` }).then(() => true);
      default:
        return call("click", { ...on, dblClick: action.do === "double-click", includeSnapshot });
    }
  }
  return {
    async turn(actions, wanted) {
      const mustLook = !needsOnlyAddress(actions, wanted);
      let looked = false;
      for (const action of actions) looked = await act(action, mustLook && action === actions.at(-1));
      if (mustLook && !looked) await call("take_snapshot");
    },
  };
};
