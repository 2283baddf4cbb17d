import { posix } from "node:path";

interface Rule {
  says: string;
  from: RegExp;
  /** Whether `file` may not import `target`: a path from the project's root, or a package's name. */
  forbids(target: string, file: string): boolean;
}

const OURS = /^(src|native-helper|webview-ui|scripts|test|bench)\//;
const FOR_DRIVERS =
  /^(src\/protocol\/|src\/shared\/(atomic|programs)\.ts|native-helper\/(call\.ts|native\.ts|known-apps\.ts|drivers\/(driver|measurements)\.ts|drivers\/common\/))/;

const driverOf = (path: string): string | undefined => /^native-helper\/drivers\/(?!common\/)([^/]+)\//.exec(path)?.[1];

const RULES: Rule[] = [
  {
    says: "the protocol imports only zod",
    from: /^src\/protocol\//,
    forbids: (target) => !/^(src\/protocol\/|zod($|\/))/.test(target),
  },
  {
    says: "clients reach the helper only through its socket",
    from: /^(src|webview-ui)\//,
    forbids: (target) => target.startsWith("native-helper/"),
  },
  {
    says: "of src, the helper and src/shared use only src/protocol and src/shared",
    from: /^(native-helper|src\/shared)\//,
    forbids: (target) => /^src\/(?!protocol\/|shared\/|extension\/)/.test(target),
  },
  {
    says: "programs are run through src/shared/programs.ts",
    from: /^(?!src\/shared\/programs\.ts)/,
    forbids: (target) => target === "node:child_process",
  },
  {
    says: "only the runner holds the gate",
    from: /^native-helper\/engine\/(?!runner\.ts)/,
    forbids: (target) => target === "native-helper/gate/gate.ts",
  },
  {
    says: "only src/extension imports vscode",
    from: /^(?!src\/extension\/)/,
    forbids: (target) => target === "vscode",
  },
  {
    says: "only the inspector page imports from src/extension",
    from: /^(?!src\/extension\/|webview-ui\/)/,
    forbids: (target) => target.startsWith("src/extension/"),
  },
  {
    says: "only main.ts names a concrete driver",
    from: /^native-helper\/(?!main\.ts|drivers\/[^/]+\/)/,
    forbids: (target) => driverOf(target) !== undefined,
  },
  {
    says: "a driver knows nothing of the engine, the gate or another driver",
    from: /^native-helper\/drivers\/[^/]+\//,
    forbids: (target, file) =>
      OURS.test(target) && !FOR_DRIVERS.test(target) && !(driverOf(file) && driverOf(file) === driverOf(target)),
  },
  {
    says: "the product imports no development code",
    from: /^/,
    forbids: (target) => /^(scripts|test|bench)\//.test(target),
  },
];

/** Static, type-only, side-effect and dynamic imports and re-exports, as the formatter writes them. */
const IMPORT = /(?:^(?:import|export)\b[\w\s{},*$]*?\bfrom |^import |\b(?:import|require)\(\s*)"([^"]+)"/gm;

/** What a file imports. `file` and the results are paths from the project's root, or the names of packages. */
export function importsOf(file: string, source: string): string[] {
  return [...source.matchAll(IMPORT)].map(([, name = ""]) =>
    name.startsWith(".") ? posix.join(posix.dirname(file), name) : name,
  );
}

/** The rules that this import breaks. */
export function brokenRules(file: string, target: string): string[] {
  return RULES.filter((rule) => rule.from.test(file) && rule.forbids(target, file)).map((rule) => rule.says);
}

/** One circle of imports, with its first file at both ends, if there is any. */
export function findCycle(imports: { file: string; target: string }[]): string[] | undefined {
  const byFile = new Map<string, string[]>();
  for (const { file, target } of imports) byFile.set(file, [...(byFile.get(file) ?? []), target]);
  const cleared = new Set<string>();
  const visit = (file: string, path: string[]): string[] | undefined => {
    if (path.includes(file)) return [...path.slice(path.indexOf(file)), file];
    if (cleared.has(file)) return undefined;
    for (const target of byFile.get(file) ?? []) {
      const cycle = visit(target, [...path, file]);
      if (cycle) return cycle;
    }
    cleared.add(file);
    return undefined;
  };
  return [...byFile.keys()].map((file) => visit(file, [])).find(Boolean);
}

/** The methods of a driver and of a delivery through which input leaves. */
const SENDS = /\b(?:delivery|focusClick)\.send\(|\bdriver\.(?:open|script|install)(?:\?\.)?\(|\.writeClipboard\(/;

/** Whether a file above the drivers sends input, which only the pipeline may. */
export function sendsInput(file: string, source: string): boolean {
  return /^native-helper\/(?!drivers\/|engine\/action\/pipeline\.ts)/.test(file) && SENDS.test(source);
}
