/** The panel as a page: the same controls, and `state()` in place of the panel's answers. */
export const PANEL_PAGE = `<title>Panel</title><style>b { display: inline-block; padding: 20px; user-select: none }</style>
<p><label>Name <input id="field" value="Ada Lovelace" onkeydown="if (event.key === 'F2') note('keys', seen.keys + 1)"></label>
<label><input type="checkbox" id="gift"> Gift</label> <label>Copies <input type="number" id="copies" value="0"></label>
<p><button onclick="note('count', seen.count + event.isTrusted)">Add one</button>
${["North", "South"].map((tip) => `<button onmouseenter="note('hovered', '${tip}')">${tip}</button>`).join(" ")}
<p><b onmousedown="window.held = true">Card</b> <b onmouseup="if (window.held) note('drops', seen.drops + 1); window.held = false">Tray</b>
<p><output id="count">Count 0</output> <output id="keys"></output> <output id="hovered"></output> <output id="drops"></output>
<ul id="lines" aria-label="Lines" style="height: 200px; overflow: auto">${Array.from({ length: 200 }, (_, n) => `<li>Line ${n}`).join("")}</ul>
<script>
const seen = { count: 0, keys: 0, drops: 0, hovered: "" };
function note(key, value) {
  seen[key] = value;
  document.getElementById(key).value = key[0].toUpperCase() + key.slice(1) + " " + value;
}
const state = () => ({
  ...seen, name: field.value, gift: gift.checked, copies: copies.valueAsNumber, scroll: lines.scrollTop, url: location.href,
});
</script>`;
