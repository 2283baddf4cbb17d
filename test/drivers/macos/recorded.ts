import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** Apple's ABI table and recordings of real Macs. They are other people's data, so they are kept beside the project. */
const FOLDER = join(import.meta.dirname, "../../../../shared/macos");

export const hasRecordings = existsSync(join(FOLDER, "abi.json"));

export function recordedPath(path: string): string {
  return join(FOLDER, path);
}

export function recorded(path: string): string {
  return readFileSync(recordedPath(path), "utf8");
}

export const abi = hasRecordings ? JSON.parse(recorded("abi.json")) : undefined;

/** The table lists a method under the class that declares it. */
export function abiMethod(className: string, selector: string) {
  for (let at = abi.objc[className]; at; at = abi.objc[at.superclass]) {
    if (at.methods[selector]) return at.methods[selector];
  }
  return abi.objc.NSObject.methods[selector];
}
