import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { onlyReads } from "../client/client.ts";
import type { CatalogEntry } from "../protocol/catalog.ts";
import { messageOf } from "../protocol/errors.ts";
import { EXIT_CODES, outcomeOfError, type Result, renderResult, toResult } from "../protocol/result.ts";
import { parseInvocation } from "./arguments.ts";
import { verbHelp } from "./help.ts";
import { exitIfPrinted, print, shellClient } from "./shell.ts";

/** A terminal cannot show a picture, so it goes to a file. */
function savePicture(result: Result, out: string | undefined): Result {
  const { picture, ...data } = result.data ?? {};
  if (!picture) return result;
  const file = resolve(
    out ?? `deskhand-${Date.now()}.${picture.mimeType.replace("image/", "").replace("jpeg", "jpg")}`,
  );
  try {
    writeFileSync(file, picture.base64, { encoding: "base64", mode: 0o600 });
  } catch (error) {
    const summary = `the picture could not be saved: ${messageOf(error)}`;
    // A batch may have sent input before it took the picture.
    if (!onlyReads(result.verb)) return { ...result, evidence: [...result.evidence, summary], data };
    return { ...result, status: "refused", code: "bad-file", summary, next: "Give another --out.", data };
  }
  return { ...result, evidence: [...result.evidence, `saved to ${file}`], data: { ...data, file } };
}

export function printResult(result: Result, json: boolean | undefined): number {
  print(json ? JSON.stringify(result) : renderResult(result));
  return EXIT_CODES[result.status];
}

export async function runVerb(entry: CatalogEntry, words: string[]): Promise<number> {
  const client = shellClient();
  try {
    const { args, json, help, out } = parseInvocation(entry, words);
    if (help) {
      print(verbHelp(entry));
      return 0;
    }
    let said = "";
    const onProgress = (message: string): void => {
      if (message !== said && process.stderr.isTTY) print(message, 2);
      said = message;
    };
    const code = printResult(savePicture(await client.call(entry.name, args, { onProgress }), out), json);
    exitIfPrinted(code);
    return code;
  } catch (error) {
    return printResult(toResult(entry.name, outcomeOfError(error, false), 0), words.includes("--json"));
  } finally {
    client.close();
  }
}
