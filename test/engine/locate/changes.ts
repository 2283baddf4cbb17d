/** Changes to a page between an agent's look and its click. The control that is meant has `data-is="right"`. */
export interface Staged {
  html: string;
  /** What the agent looked at before the change. Its ref replaces REF in the target, which by default is just that. */
  seen?: string;
  target?: string;
  change: string;
  says?: RegExp;
}

export const STAGE = `<title>Stage</title><script>
  var presses = [];
  const $ = (selector) => document.querySelector(selector);
  const rebuild = (element, edit = (html) => html) => { element.innerHTML = edit(element.innerHTML); };
  const right = () => $("[data-is=right]");
  function record(what) {
    presses.push(what);
    document.body.append(Object.assign(document.createElement("p"), { textContent: "Pressed" }));
  }
  addEventListener("click", ({ target }) => target.localName === "canvas" || record(target.closest("[data-is]")?.dataset.is ?? "wrong"));

  /** Draws buttons in a row. The last one is the right one unless \`which\` says otherwise. */
  function draw(names, which = names.length - 1) {
    const canvas = $("canvas") ?? $("main").appendChild(Object.assign(document.createElement("canvas"), { width: 700, height: 200 }));
    const pen = canvas.getContext("2d");
    const paint = (line) => {
      pen.clearRect(0, 0, 700, 200);
      pen.font = "18px sans-serif";
      line.forEach((name, index) => {
        pen.fillStyle = "#235";
        pen.fillRect(10, 10 + index * 60, 150, 44);
        pen.fillStyle = "#fff";
        pen.fillText(name, 24, 38 + index * 60);
      });
    };
    paint(names);
    canvas.onclick = ({ offsetY }) => record(Math.floor(offsetY / 60) === which ? "right" : "wrong");
  }

  /** A list that builds only the rows in view. */
  function virtualList(count, nameOf, wanted) {
    $("main").innerHTML = '<div role="list" style="height: 300px; overflow: auto"><div style="position: relative"></div></div>';
    const list = $("[role=list]");
    list.firstChild.style.height = count * 30 + "px";
    list.onscroll = () => {
      const first = Math.floor(list.scrollTop / 30);
      list.firstChild.innerHTML = Array.from({ length: Math.min(11, count - first) }, (_, step) => first + step).map((index) =>
        \`<div role="listitem" style="position: absolute; height: 30px; top: \${index * 30}px">\${nameOf(index)}
          <button data-is="\${nameOf(index) === wanted ? "right" : "wrong"}">Open</button></div>\`).join("");
    };
    list.onscroll();
  }
  const word = (index) => [...String((index * 37) % 101 + 100)].map((digit) => ["ka", "lo", "mi", "ne", "pu", "ra", "so", "ti", "vu", "ze"][digit]).join("");
</script>`;

const RIGHT = 'data-is="right"';
const REBUILT = /healed: e\d+ was rebuilt/;
const ALL = 'rebuild($("main"))';
const mark = (name: string, wanted: string) => (name === wanted ? RIGHT : "");
const main = (html: string) => `<main>${html}</main>`;
const button = (name: string, more = "") => `<button ${RIGHT} ${more}>${name}</button>`;
const people = (row: (name: string, is: string) => string) =>
  ["Ann", "Bob", "Cy"].map((name) => row(name, mark(name, "Bob"))).join("");
const table = (verb: string) =>
  main(`<table>${people((name, is) => `<tr><td>${name}</td><td><button ${is}>${verb}</button></td></tr>`)}</table>`);
const LIST = main(`<ul>${people((name, is) => `<li>${name} <button ${is}>Edit</button></li>`)}</ul>`);
const CARDS = main(people((name, is) => `<div><span>${name}</span> <button ${is}>Edit</button></div>`));
const SECTIONS = main(`<div><h2>Billing</h2>${button("Save")}</div><div><h2>Shipping</h2><button>Save</button></div>`);
const GROUPS = main(
  `<fieldset><legend>Home</legend><button>Apply</button></fieldset><fieldset><legend>Work</legend>${button("Apply")}</fieldset>`,
);
const TOOLS = main(`<div><button>Cut</button><button>Copy</button>${button("Paste")}</div><div id="dock"></div>`);
const reverse = (parent: string) => `$("${parent}").append(...[...$("${parent}").children].reverse())`;
const later = (ms: number, work: string) => `void setTimeout(() => { ${work} }, ${ms})`;
const ADD = `$("main").innerHTML = '${button("Continue")}'`;
const BOB = { seen: 'row "Bob" > button' };
const SECOND = { seen: 'button "Edit" #2' };
const PICTURE = `data:image/svg+xml,${encodeURIComponent('<svg xmlns="http://www.w3.org/2000/svg" width="160" height="44"><rect width="160" height="44" fill="#cde"/><text x="20" y="28" font-family="sans-serif" font-size="18">Overview</text></svg>')}`;

// biome-ignore format: a table
export const RECOVERABLE: Record<string, Staged> = {
  "moved on the page": { html: TOOLS, seen: "Paste", change: 'right().style.margin = "200px"' },
  "moved to another parent": { html: TOOLS, seen: "Paste", change: '$("#dock").append(right())' },
  "moved and rebuilt": { html: TOOLS, seen: "Paste", change: `$("#dock").append(right()); ${ALL}`, says: REBUILT },
  "moved to another group, with its id": { html: main(`<nav aria-label="Top">${button("Help", 'id="help"')}</nav><aside aria-label="Side"></aside>`), seen: "Help", change: `$("aside").append(right()); ${ALL}`, says: REBUILT },
  "moved within a canvas": { html: `${main("")}<script>draw(["Play", "Options"], 0)</script>`, seen: "Play", change: 'draw(["Options", "About", "Play"])', says: /healed: e\d+ has moved/ },
  "rebuilt as it was": { html: TOOLS, seen: "Paste", change: ALL, says: REBUILT },
  "rebuilt with a new count": { html: main(button("Cart (1)")), seen: "button", change: 'rebuild($("main"), (html) => html.replace("(1)", "(2)"))', says: REBUILT },
  "rebuilt with a longer label and the same id": { html: main(button("Save", 'id="go"')), seen: "Save", change: 'rebuild($("main"), (html) => html.replace("Save", "Save changes"))', says: REBUILT },
  "rebuilt after a counter that changed": { html: main(`<p>Total: 3</p>${button("Add")}`), seen: "Add", change: 'rebuild($("main"), (html) => html.replace("3", "4"))', says: REBUILT },
  "rebuilt in its table row": { html: table("Edit"), ...BOB, change: ALL, says: REBUILT },
  "rebuilt under its heading": { html: SECTIONS, seen: "Save #1", change: ALL, says: REBUILT },
  "rebuilt in its group": { html: GROUPS, seen: "Apply #2", change: ALL, says: REBUILT },
  "rebuilt, destructive, in the very same row": { html: table("Delete"), ...BOB, change: ALL, says: REBUILT },
  "the row that a target goes through was rebuilt": { html: table("Edit"), seen: 'row "Bob"', target: 'REF > button "Edit"', change: ALL, says: REBUILT },
  "reordered rows": { html: table("Edit"), ...BOB, change: '$("tbody").prepend(right().closest("tr"))' },
  "reordered and rebuilt rows": { html: table("Edit"), ...BOB, change: `$("tbody").prepend(right().closest("tr")); ${ALL}`, says: REBUILT },
  "reordered and rebuilt list items": { html: LIST, ...SECOND, change: `$("ul").append(right().parentNode); ${ALL}`, says: REBUILT },
  "reordered and rebuilt cards with no roles": { html: CARDS, ...SECOND, change: `$("main").prepend(right().parentNode); ${ALL}`, says: REBUILT },
  "reordered and rebuilt sections": { html: SECTIONS, seen: "Save #1", change: `${reverse("main")}; ${ALL}`, says: REBUILT },
  "reordered by writing other names into the same rows": { html: table("Edit"), ...BOB, says: REBUILT, change: `{ const [first, second] = $("table").rows; first.cells[0].textContent = "Bob"; second.cells[0].textContent = "Ann"; delete right().dataset.is; first.querySelector("button").dataset.is = "right" }` },
  "scrolled off the page": { html: `${TOOLS}<div style="height: 5000px"></div>`, seen: "Paste", change: "scrollTo(0, 4000)" },
  "scrolled away and rebuilt": { html: `${table("Edit")}<div style="height: 5000px"></div>`, ...BOB, change: `scrollTo(0, 4000); ${ALL}`, says: REBUILT },
  "scrolled out of a virtual list": { html: `${main("")}<script>virtualList(60, word, word(3))</script>`, seen: 'button "Open" #4', change: '$("[role=list]").scrollTop = 900; $("[role=list]").onscroll()', says: /healed: scrolled/ },
  "further down a virtual list": { html: main(""), target: 'listitem "lomira" > button "Open"', change: 'virtualList(100, word, "lomira")', says: /healed: scrolled/ },
  "row 8,765 of a virtual list": { html: main(""), target: 'listitem "Order 8765" > button', change: 'virtualList(10000, (index) => "Order " + index, "Order 8765")', says: /healed: scrolled/ },
  "far down a virtual list that keeps its first row": { html: main(""), target: 'listitem "Order 2345" > button', change: `virtualList(3000, (index) => "Order " + index, "Order 2345"); $("[role=list]").insertAdjacentHTML("beforeend", '<div role="listitem" style="position: sticky; bottom: 0; margin-left: 300px">Order 0</div>')`, says: /healed: scrolled/ },
  "delayed behind a spinner": { html: main("<progress></progress>"), target: "Continue", change: later(1_200, ADD) },
  "delayed behind the word Loading": { html: main("Loading…"), target: "Continue", change: later(1_000, ADD) },
  "delayed while rows keep arriving": { html: main(""), target: "Continue", change: `{ let left = 12; const timer = setInterval(() => { $("main").append(document.createElement("hr"), "row " + left); if (!left--) { clearInterval(timer); ${ADD} } }, 100) }` },
  "taken away and rebuilt after a delay": { html: main(button("Continue")), seen: "Continue", change: `$("main").innerHTML = '<div aria-busy="true" role="status">One moment</div>'; ${later(800, ADD)}` },
  "drawn on a canvas instead": { html: main("<h1>Shop</h1>"), target: 'button "Overview"', change: 'draw(["Back", "Overview"])', says: /healed: the app does not describe it/ },
  "drawn as an image instead": { html: main(`<h1>Shop</h1><img ${RIGHT} src="${PICTURE}">`), target: "Overview", change: "", says: /healed: the app does not describe it/ },
  "drawn as a background instead": { html: main(`<h1>Shop</h1><div ${RIGHT} style="width: 160px; height: 44px; background: url(${PICTURE})"></div>`), target: 'button "Overview"', change: "", says: /healed: the app does not describe it/ },
  "seen as a button, then drawn": { html: main(`<h1>Shop</h1>${button("Overview")}`), seen: "Overview", change: 'right().remove(); draw(["Back", "Overview"])', says: /healed: the app does not describe it/ },
};

const GONE = "right().remove()";
const ROW_GONE = "right().closest('tr, li, div').remove()";

// biome-ignore format: a table
export const LOST: Record<string, Staged> = {
  "its row is gone": { html: table("Edit"), ...BOB, change: ROW_GONE, says: /use one of:.*row "Ann" > button "Edit" e\d+.*now .* shows:/s },
  "its row is gone and the rest rebuilt": { html: table("Delete"), ...BOB, change: `${ROW_GONE}; ${ALL}` },
  "its card is gone and the rest rebuilt": { html: CARDS, ...SECOND, change: `${ROW_GONE}; ${ALL}` },
  "only one other card is left": { html: CARDS, ...SECOND, change: `${ROW_GONE}; $("main").lastChild.remove(); ${ALL}` },
  "the other section's twin is left": { html: SECTIONS, seen: "Save #1", change: GONE },
  "the other section's twin is left, rebuilt": { html: SECTIONS, seen: "Save #1", change: `${GONE}; ${ALL}` },
  "the other group's twin is left, rebuilt": { html: GROUPS, seen: "Apply #2", change: `${GONE}; ${ALL}` },
  "twins that nothing tells apart are rebuilt": { html: main(`${button("Go")}<button>Go</button>`), seen: "Go #1", change: `${GONE}; ${ALL}` },
  "a longer name is left": { html: main(`${button("Save")}<button>Save all</button>`), seen: "Save", change: GONE, says: /button "Save all"/ },
  "a partial name is only suggested": { html: main("<button>Save as</button>"), target: "Save", change: "", says: /button "Save as"/ },
  "its id now does the opposite": { html: main(button("Follow", 'id="go"')), seen: "Follow", change: 'rebuild($("main"), (html) => html.replace("Follow", "Unfollow"))' },
  "the same button is now for another invoice": { html: main(`<h2>Invoice 7</h2>${button("Approve", 'id="go"')}`), seen: "Approve", change: 'rebuild($("main"), (html) => html.replace("7", "8"))' },
  "the only card is now someone else's": { html: main(`<div>Ann ${button("Edit")}</div>`), seen: "Edit", change: 'rebuild($("main"), (html) => html.replace("Ann", "Bob"))' },
  "the dialog asks something else": { html: main(`<div role="dialog"><p>Keep the draft?</p>${button("OK")}</div>`), seen: "OK", change: 'rebuild($("main"), (html) => html.replace("Keep the draft", "Share it"))' },
  "a destructive one has moved": { html: main(`<div>${button("Delete")}</div><nav aria-label="Account"></nav>`), seen: "Delete", change: `$("nav").append(right()); ${ALL}` },
  "a destructive one is only drawn": { html: main("<h1>Files</h1>"), target: 'button "Delete"', change: 'draw(["Delete"])', says: /looks destructive.*text "Delete" e\d+/s },
  "a drawn look-alike is left": { html: `${main("")}<script>draw(["Save", "Save as"], 0)</script>`, seen: "Save", change: 'draw(["Save as"], -1)' },
  "one of two drawn twins is left": { html: `${main("")}<script>draw(["Open", "Open"], 0)</script>`, seen: "Open #1", change: 'draw(["", "Open"], -1)' },
  "its number is missing from a virtual list": { html: main(""), target: 'listitem "Order 901" > button', change: 'virtualList(1000, (index) => "Order " + 2 * index)', says: /shows:.*"Order \d\d?".*scrolled list to look for it/s },
  "it has become inert": { html: main(`<h1>Shop</h1>${button("Overview", 'style="font-size: 18px"')}`), target: "Overview", change: "right().inert = true", says: /inert or covered/ },
  "only another time slot is left": { html: main(`${button("10:30")}<button>11:00</button>`), seen: '"10:30"', change: GONE },
  "only another numbered twin is left": { html: main(`${button("Room (11)")}<button>Room (12)</button>`), seen: '"Room (11)"', change: `${GONE}; ${ALL}` },
  "the heading names another order": { html: main(`<h1>Order: 1001</h1>${button("Approve", 'id="go"')}`), seen: "Approve", change: 'rebuild($("main"), (html) => html.replace("1001", "1002"))' },
  "the sum beside a destructive one has changed": { html: main(`<p>Total: 30</p>${button("Pay", 'id="go"')}`), seen: "Pay", change: 'rebuild($("main"), (html) => html.replace("30", "3000"))' },
  "it is in no row of a virtual list": { html: main(""), target: "Nobody", change: "virtualList(40, word)", says: /scrolled list to look for it/ },
};
