/** Whole jobs in TodoMVC, Quill, Ant Design and Python's documentation. */
import { type Action, click, control, type WholeJob } from "./play.ts";

export interface WebJob extends WholeJob {
  /** Where it starts. The first turn follows opening that. */
  page: `/${string}` | "quill" | "booking";
  /** An expression that is true in the page once the job is done. */
  done: string;
}

const todos = (framework: string) => `/packages/todomvc/examples/${framework}/index.html` as const;
const add = (text: string): Action => ({ do: "submit", on: control("textbox", "What needs to be done?"), text });
const tick = (item: string): Action => ({ do: "tick", on: control("checkbox", undefined, item) });
/** Holds if the stored items are these, with a star after each that is completed. */
const stored = (items: string): string =>
  `Object.values(localStorage).filter((text) => /^[[{]/.test(text)).map((text) => JSON.parse(text))
    .flatMap((each) => each.todos ?? each).map(({ title, completed }) => title + (completed ? "*" : "")).sort().join() === "${items}"`;
const write = (text: string): Action => ({ do: "fill", on: control("textbox"), text });

export const WEB_JOBS: Record<string, WebJob> = {
  "TodoMVC, add three items": {
    goal: "Add Buy milk, Pay rent and Walk dog",
    page: todos("react"),
    turns: [[add("Buy milk"), add("Pay rent"), add("Walk dog")]],
    shows: "Walk dog",
    done: stored("Buy milk,Pay rent,Walk dog"),
  },
  "TodoMVC, complete an item": {
    goal: "Add Buy milk and Pay rent, and mark Pay rent as done",
    page: todos("vanillajs"),
    turns: [[add("Buy milk"), add("Pay rent")], [tick("Pay rent")]],
    done: stored("Buy milk,Pay rent*"),
  },
  "TodoMVC, rename an item": {
    goal: "Add Walk dog, then change it to Feed cat",
    page: todos("backbone"),
    turns: [
      [add("Walk dog")],
      [
        { do: "double-click", on: control("text", "Walk dog") },
        { do: "retype", text: "Feed cat" },
      ],
    ],
    shows: "Feed cat",
    done: stored("Feed cat"),
  },
  "TodoMVC, clear what is completed": {
    goal: "Add Buy milk and Pay rent, mark Buy milk as done, and clear it away",
    page: todos("react"),
    turns: [[add("Buy milk"), add("Pay rent")], [tick("Buy milk")], [click("button", "Clear completed (1)")]],
    done: stored("Pay rent"),
  },
  "Quill, write in bold": {
    goal: "Write Back at noon, in bold",
    page: "quill",
    turns: [[write("Back at noon"), { do: "press", keys: "ctrl+a" }, click("button", "bold")]],
    done: `quill.root.innerHTML === "<p><strong>Back at noon</strong></p>"`,
  },
  "Quill, start a list": {
    goal: "Start a bulleted list with Apples",
    page: "quill",
    turns: [[write("Apples"), click("button", "list: bullet")]],
    done: `quill.getText() === "Apples\\n" && quill.getFormat(0, 1).list === "bullet"`,
  },
  "Ant Design, rename through a menu and a dialog": {
    goal: "Call the trip Spring",
    page: "booking",
    turns: [
      [click("button", "Actions")],
      [click("menuitem", "Rename")],
      [{ do: "fill", on: control("textbox", "Trip name"), text: "Spring" }, click("button", "OK")],
    ],
    shows: "Spring",
    done: `booking.name === "Spring"`,
  },
  "Ant Design, fill in a form": {
    goal: "Leave on 2031-05-15 for Quito, insured, in an aisle seat",
    page: "booking",
    turns: [
      [
        { do: "choose", on: control("combobox", "City"), text: "Quito" },
        { do: "tick", on: control("switch", "Insurance") },
        { do: "tick", on: control("checkbox", "Aisle seat") },
        { do: "submit", on: control("textbox", "Departure"), text: "2031-05-15" },
      ],
    ],
    done: `booking.city === "Quito" && booking.insured && booking.aisle && booking.date === "2031-05-15"`,
  },
  "Ant Design, confirm a question": {
    goal: "Hold the fare",
    page: "booking",
    turns: [[click("button", "Hold")], [click("button", "OK")]],
    done: "booking.held",
  },
  "Python's docs, search and open a result": {
    goal: "Search for shutil.copytree and open its entry",
    page: "/docs/index.html",
    turns: [
      [
        { do: "submit", on: control("textbox", "Quick search"), text: "copytree" },
        { do: "wait", text: "shutil.copytree" },
      ],
      [click("link", "shutil.copytree")],
    ],
    done: `location.hash === "#shutil.copytree"`,
  },
  "Python's docs, follow two links": {
    goal: "Open the tutorial's first chapter",
    page: "/docs/index.html",
    turns: [[click("link", "Tutorial")], [click("link", "1. Whetting Your Appetite")]],
    done: `location.pathname.endsWith("/appetite.html")`,
  },
  "Python's docs, find a fact in a long page": {
    goal: "What is the default limit on the digits of an integer?",
    page: "/docs/library/stdtypes.html",
    turns: [[{ do: "find", text: "default limit" }]],
    shows: "4300",
    done: `/default limit is 4300/.test(document.body.innerText)`,
  },
};
