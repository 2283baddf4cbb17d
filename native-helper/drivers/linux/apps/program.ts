/** What a command line really runs. An interpreter is not an app: the script that it was given is. */
import { createHash } from "node:crypto";
import { basename, dirname, extname, resolve } from "node:path";
import { realPath } from "./entries.ts";

export interface Program {
  /** The file that runs, or for inline code and modules the interpreter with what it was given. */
  signer: string;
  name: string;
  /** The interpreter was given nothing to run, or code on its command line. */
  bare?: true;
  /** For Java, the jar that runs, or those in which its class is looked for. */
  jars?: string[];
}

const INTERPRETER =
  /^(python|pypy|perl|ruby|node|nodejs|gjs|gjs-console|java|mono|mono-sgen|dotnet|lua|luajit|php|wish|tclsh|electron|qml|qmlscene|sh|dash|bash|zsh)[\d.]*$/;
const TAKES_VALUE =
  /^(-[WXI]|-cp|-classpath|--class-path|--module-path|--add-opens|--add-exports|--add-modules|--require|--import)$/;
const CLASS_PATH = /^(-cp|-classpath|--class-path)$/;
const SAYS_NOTHING = /^(__main__|main|app|index|run|start|cli)$/;

function fileProgram(path: string): Program {
  const name = basename(path, extname(path));
  return { signer: path, name: SAYS_NOTHING.test(name) ? basename(dirname(path)) || name : name };
}

function digest(words: string[]): string {
  return createHash("sha256").update(words.join("\0")).digest("hex").slice(0, 16);
}

export function programOf(executable: string, args: string[], directory: string): Program {
  const name = basename(executable);
  if (!INTERPRETER.test(name)) return { signer: executable, name };
  const python = name.startsWith("py");
  const pathOf = (word: string): string => realPath(resolve(directory, word));
  let jars: string[] | undefined;
  for (let at = 0; at < args.length; at++) {
    const word = args[at] as string;
    const next = args[at + 1] ?? "";
    if (/^(-c|-e|--eval)$/.test(word)) return { signer: `${executable} ${word} ${digest([next])}`, name, bare: true };
    if (word === "-m" && python) return { signer: `${executable} -m ${next}`, name: next };
    if (word === "-jar") return { ...fileProgram(pathOf(next)), jars: [pathOf(next)] };
    if (CLASS_PATH.test(word)) jars = next.split(":").filter(Boolean).map(pathOf);
    if (TAKES_VALUE.test(word) && !(python && word === "-I")) at++;
    else if (name === "java" && !word.startsWith("-"))
      return { signer: `${executable} ${word}`, name: word, jars: word.endsWith(".java") ? undefined : jars };
    else if (!word.startsWith("-")) return fileProgram(pathOf(word));
  }
  return { signer: executable, name, bare: true };
}
