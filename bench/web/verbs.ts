/** The verbs that need no look-up beforehand, each said in every tool's own words. */
import type { TestTab } from "../../test/support/browser.ts";
import { pointIn, rawBackspace, rawFill } from "./raw.ts";

/** They stay in view, on whichever page they are put. */
export const VERB_CONTROLS = `<style>b[id] { display: inline-block; padding: 30px; user-select: none }</style><div style="position: fixed">
<p><button id="tip" onmouseenter="log.value = 'Hovered ' + ++window.hovers">Tip</button> <output id="log">Ready</output>
<p><label>Size <select id="size"><option>Small<option>Large</select></label> <label>Name <input id="field"></label>
<p><b id="card" onmousedown="window.held = true">Card</b>
<b id="tray" onmouseup="if (window.held) log.value = 'Dropped ' + ++window.drops; window.held = false">Tray</b>
</div>`;
export const VERB_COUNTERS = "window.hovers = window.drops = 0";

export const VERBS_PAGE = `<title>Verbs</title><style>body { height: 40000px }</style>
${VERB_CONTROLS}${Array.from({ length: 800 }, (_, line) => `<p style="margin-left: 500px">Line ${line}`).join("")}
<script>${VERB_COUNTERS}</script>`;

export interface VerbJob {
  /** Not timed. */
  reset?: (tab: TestTab) => Promise<unknown>;
  /** By tool: an MCP tool with its arguments, or a command line. A tool with no such verb is left out. */
  requests: Record<string, [string, object] | string[]>;
  /** The raw protocol: does its look-ups, and returns the step to time, which ends by reading the result. */
  floor(tab: TestTab): Promise<() => Promise<unknown>>;
  /** What shows once the job is done, for a row in which the peers look too. */
  shows?: string;
  /** An expression that is true in the page once the job is done, or text that the reply must hold. */
  truth?: string;
  reply?: string;
}

const AWAY = { x: 900, y: 500 };
const mouse = (tab: TestTab, type: string, more: object) => tab.send("Input.dispatchMouseEvent", { type, ...more });
const pointAway = (tab: TestTab) => mouse(tab, "mouseMoved", AWAY);
const evaluating = (expression: string) => async (tab: TestTab) => () => tab.evaluate(expression);

export const VERB_JOBS: Record<string, (round: number, url: string, title: string) => VerbJob> = {
  hover: (round) => ({
    reset: pointAway,
    requests: {
      Deskhand: ["hover", { target: 'button "Tip"' }],
      "Playwright MCP": ["browser_hover", { target: "#tip" }],
      "agent-browser": ["hover", "#tip"],
    },
    async floor(tab) {
      const point = await pointIn(tab, "tip");
      return () => mouse(tab, "mouseMoved", point).then(() => tab.evaluate("log.value"));
    },
    shows: `Hovered ${round + 1}`,
    truth: `hovers === ${round + 1}`,
  }),
  scroll: () => ({
    reset: (tab) => tab.evaluate("scrollTo(0, 0)"),
    requests: { Deskhand: ["scroll", { direction: "down" }], "agent-browser": ["scroll", "down", "600"] },
    floor: async (tab) => async () => {
      await mouse(tab, "mouseWheel", { ...AWAY, deltaX: 0, deltaY: 600 });
      return tab.evaluate("scrollY || new Promise((moved) => { onscroll = () => moved(scrollY) })");
    },
    truth: "scrollY > 300",
  }),
  drag: (round) => ({
    requests: {
      Deskhand: ["drag", { target: "Card", to: "Tray", duration: 0 }],
      "Playwright MCP": ["browser_drag", { startTarget: "#card", endTarget: "#tray" }],
      "agent-browser": ["drag", "#card", "#tray"],
    },
    async floor(tab) {
      const [from, to] = [await pointIn(tab, "card"), await pointIn(tab, "tray")];
      const steps = { mousePressed: from, mouseMoved: to, mouseReleased: to };
      return async () => {
        await Promise.all(
          Object.entries(steps).map(([type, point]) => mouse(tab, type, { ...point, button: "left", clickCount: 1 })),
        );
        return tab.evaluate("log.value");
      };
    },
    truth: `drops === ${round + 1}`,
  }),
  "choose in a select": () => ({
    reset: (tab) => tab.evaluate("size.selectedIndex = 0"),
    requests: {
      Deskhand: ["set", { target: 'combobox "Size"', value: "Large" }],
      "Playwright MCP": ["browser_select_option", { target: "#size", values: ["Large"] }],
      "agent-browser": ["select", "#size", "Large"],
    },
    floor: evaluating('size.value = "Large", size.dispatchEvent(new Event("change", { bubbles: true })), size.value'),
    truth: 'size.value === "Large"',
  }),
  focus: () => ({
    reset: (tab) => tab.evaluate("field.blur()"),
    requests: {
      Deskhand: ["act", { target: 'textbox "Name"', action: "focus" }],
      "agent-browser": ["focus", "#field"],
    },
    floor: evaluating("field.focus(), document.activeElement.id"),
    truth: "document.activeElement === field",
  }),
  check: () => ({
    requests: {
      Deskhand: ["check", { target: "Ready" }],
      "Playwright MCP": ["browser_wait_for", { text: "Ready" }],
      "agent-browser": ["wait", "--text", "Ready"],
    },
    floor: evaluating('document.body.innerText.includes("Ready")'),
  }),
  "run a script": () => ({
    requests: {
      Deskhand: ["script", { language: "javascript", source: "log.value + tip.id" }],
      "Playwright MCP": ["browser_evaluate", { function: "() => log.value + tip.id" }],
      "Chrome DevTools MCP": ["evaluate_script", { function: "() => log.value + tip.id", waitForStableDom: false }],
      "agent-browser": ["eval", "log.value + tip.id"],
    },
    floor: evaluating("log.value + tip.id"),
    reply: "Readytip",
  }),
  "list tabs": () => ({
    requests: {
      Deskhand: ["apps", {}],
      "Playwright MCP": ["browser_tabs", { action: "list" }],
      "Chrome DevTools MCP": ["list_pages", {}],
      "agent-browser": ["tab", "list"],
    },
    floor: async (tab) => () => tab.send("Target.getTargets", { filter: [{ type: "page" }] }),
    reply: ".html",
  }),
  "go to a page": (round, url, title) => ({
    requests: {
      Deskhand: ["open", { window: title, url: `${url}?${round}` }],
      "Playwright MCP": ["browser_navigate", { url: `${url}?${round}` }],
      "Chrome DevTools MCP": ["navigate_page", { url: `${url}?${round}` }],
      "agent-browser": ["open", `${url}?${round}`],
    },
    floor: async (tab) => () => tab.goto(`${url}?${round}`).then(() => tab.evaluate("document.body.innerText")),
    shows: "Line 9",
    // A page may take the query out of its address.
    truth: `performance.getEntriesByType("navigation")[0].name.endsWith("?${round}") && document.readyState === "complete"`,
  }),
};

/** The small page has rows of its own for these. */
export const TYPING_JOBS: typeof VERB_JOBS = {
  "fill a field": (round) => ({
    requests: {
      Deskhand: ["type", { target: 'textbox "Name"', text: `Ada ${round}` }],
      "Playwright MCP": ["browser_type", { target: "#field", text: `Ada ${round}` }],
      "agent-browser": ["fill", "#field", `Ada ${round}`],
    },
    floor: async (tab) => () => rawFill(tab, "field", `Ada ${round}`),
    truth: `field.value === "Ada ${round}"`,
  }),
  "press a key": () => ({
    reset: (tab) => tab.evaluate('field.focus(), field.value = "", field.value = "Adam"'),
    requests: {
      Deskhand: ["press", { keys: "backspace" }],
      "Playwright MCP": ["browser_press_key", { key: "Backspace" }],
      "Chrome DevTools MCP": ["press_key", { key: "Backspace" }],
      "agent-browser": ["press", "Backspace"],
    },
    floor: async (tab) => () => rawBackspace(tab),
    truth: 'field.value === "Ada"',
  }),
};
