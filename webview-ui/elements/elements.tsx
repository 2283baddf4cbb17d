import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Tree } from "../../src/protocol/inspector.ts";
import { ROLES } from "../../src/protocol/roles.ts";
import { Button, Empty, Tool } from "../parts.tsx";
import { command, show, state, update, useField } from "../store.ts";
import { Tried } from "./actions.tsx";
import { Properties } from "./properties.tsx";
import { branchesOf, search, unfolded, withAncestors } from "./rows.ts";
import { TreeView } from "./tree.tsx";

const NONE: ReadonlySet<string> = new Set();

function Browser({ tree, query, onClear }: { tree: Tree; query: string; onClear: () => void }): VNode {
  const selected = useField("selected");
  const [folded, setFolded] = useState(NONE);
  const branches = useMemo(() => branchesOf(tree.rows), [tree]);
  const matches = useMemo(() => (query.trim() ? new Set(search(branches, query)) : undefined), [branches, query]);
  const lines = useMemo(() => {
    const kept = matches && withAncestors([...matches]);
    return kept ? branches.filter((branch) => kept.has(branch)) : unfolded(branches, folded);
  }, [branches, matches, folded]);
  const current = branches.find(({ row }) => row.key === selected);

  // An element picked in the picture may be under a collapsed row, or outside the search.
  useLayoutEffect(() => {
    if (!current || lines.includes(current)) return;
    const above = new Set([...withAncestors([current])].map(({ row }) => row.key));
    setFolded(new Set([...folded].filter((key) => !above.has(key))));
    onClear();
  }, [selected]);

  const onToggle = (key: string): void => {
    const next = new Set(folded);
    if (!next.delete(key)) next.add(key);
    if (!matches) setFolded(next);
  };
  const { all, find } = state.subject;
  // The app is searched by text, and knows nothing of roles.
  const words = query.trim().split(/\s+/);
  const text = words.filter((word, index) => index > 0 || words.length === 1 || !ROLES.has(word)).join(" ");
  const unsearched = matches !== undefined && tree.partial && find !== text;
  const rest = unsearched && (
    <Button look="link" onClick={() => show({ ...state.subject, find: text })}>
      Search the Rest
    </Button>
  );
  const count = `${matches ? `${matches.size.toLocaleString()} of ` : ""}${branches.length.toLocaleString()}`;
  return (
    <>
      <p class="count dim small" role={matches ? "status" : undefined}>
        {count} {branches.length === 1 ? "element" : "elements"}
        {tree.partial && (find ? " in view or found" : all ? ", and more that were not read" : " in view")}{" "}
        {lines.length > 0 && rest}
      </p>
      {lines.length > 0 ? (
        <TreeView lines={lines} collapsed={matches ? NONE : folded} matches={matches} onToggle={onToggle} />
      ) : (
        <Empty title={unsearched ? "No match in the part that was read" : "No element matches"}>{rest}</Empty>
      )}
      {current && <Properties key={selected} row={current.row} />}
    </>
  );
}

function Listing(): VNode {
  const [tree, subject, shown] = [useField("tree"), useField("subject"), useField("showing")];
  const [query, setQuery] = useState("");
  useEffect(() => {
    if (query === "" && subject.find) show({ ...subject, find: undefined });
  }, [query]);
  if (shown && !shown.window) {
    return (
      <Empty title="No elements">
        <p>A window's buttons, fields and text are listed here, as an agent reads them.</p>
      </Empty>
    );
  }
  const onKeyDown = ({ key }: KeyboardEvent): void => {
    if (key === "Escape") setQuery("");
    if (key !== "Enter" && key !== "ArrowDown") return;
    update({ selected: search(branchesOf(tree?.value?.rows ?? []), query)[0]?.row.key });
    document.querySelector<HTMLElement>(".tree")?.focus();
  };
  return (
    <>
      <div class="bar">
        <input
          class="grow"
          type="text"
          aria-label="Search elements"
          placeholder="Search by name, role or value"
          spellcheck={false}
          value={query}
          onInput={(event) => setQuery(event.currentTarget.value)}
          onKeyDown={onKeyDown}
        />
        <Tool
          icon="unfold"
          label="Include what is out of view"
          pressed={subject.all === true}
          onClick={() => show({ ...subject, all: !subject.all, find: undefined })}
        />
      </div>
      {!tree && <Empty icon="loading" title="Reading…" />}
      {tree?.value && <Browser tree={tree.value} query={query} onClear={() => setQuery("")} />}
      {tree?.fault && (
        <Empty title="The elements cannot be read">
          <p>{tree.fault}</p>
          <Button onClick={() => command("checkPermissions")}>Check Permissions</Button>
        </Empty>
      )}
    </>
  );
}

export function Elements(): VNode {
  return (
    <>
      <Listing />
      <Tried />
    </>
  );
}
