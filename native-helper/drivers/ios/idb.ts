/**
 * Starts idb through the Python that it was installed for. Its arguments then go by standard input, where other users
 * cannot list typed text, and it gets the event loop without which it crashes on Python 3.14.
 */
import { closeSync, openSync, readSync } from "node:fs";
import { dirname } from "node:path";
import { findPrograms, isProgram } from "../common/phone/tool.ts";

const HEAD_BYTES = 1_024;

export const IDB_LAUNCHER = `import sys
sys.path = [folder for folder in sys.path if folder]
import asyncio, json
asyncio.set_event_loop(asyncio.new_event_loop())
sys.argv = ["idb"] + json.load(sys.stdin)
from idb.cli.main import main
sys.exit(main())`;

function headOf(path: string): string {
  const [file, head] = [openSync(path, "r"), Buffer.alloc(HEAD_BYTES)];
  try {
    return head.toString("utf8", 0, readSync(file, head));
  } finally {
    closeSync(file);
  }
}

/** pip names it in the script's first line, or in the second if its path has a space. A pyenv shim has one beside it. */
export function pythonOf(script: string): string | undefined {
  const head = headOf(script);
  const named =
    /^#!\s*(\/\S*\/python[\d.]*)(?:\s|$)/.exec(head)?.[1] ??
    /^'{3}exec' ["']?(.*?)["']? (?:-E )?"\$0"/m.exec(head)?.[1];
  if (named) return isProgram(named) ? named : undefined;
  const searched = /^#!\s*\S*\/env +(python[\d.]*)/.exec(head)?.[1];
  return (searched ? findPrograms(searched) : findPrograms("python3", [dirname(script)]))[0];
}
