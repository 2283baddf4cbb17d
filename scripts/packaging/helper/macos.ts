/** Makes Deskhand Helper.app out of the helper's executable and its modules. */
import { createHash } from "node:crypto";
import { mkdir, readdir, readFile, rename, writeFile } from "node:fs/promises";
import { basename, dirname, join, relative } from "node:path";
import { MAC_HELPER, type MacHelperManifest, propertyList } from "../../../src/protocol/macos.ts";
import { type Signer, signerHere } from "./macos-signing.ts";

function infoPlist(version: string): string {
  return propertyList({
    CFBundleIdentifier: MAC_HELPER.bundleId,
    CFBundleName: basename(MAC_HELPER.bundle, ".app"),
    CFBundleExecutable: basename(MAC_HELPER.executable),
    CFBundlePackageType: "APPL",
    CFBundleInfoDictionaryVersion: "6.0",
    CFBundleShortVersionString: version,
    CFBundleVersion: version,
    // The oldest that the Node inside it runs on.
    LSMinimumSystemVersion: "13.5",
    LSUIElement: true,
    NSAppleEventsUsageDescription: "Deskhand runs the scripts that you approve.",
  });
}

async function filesIn(app: string): Promise<string[]> {
  const entries = await readdir(app, { recursive: true, withFileTypes: true });
  return entries.flatMap((entry) => (entry.isFile() ? [join(entry.parentPath, entry.name)] : [])).sort();
}

/** Rearranges `bin`, which holds the executable and node_modules, into the signed bundle and its manifest. */
export async function finishMacHelper(bin: string, version: string, signer: Signer = signerHere()): Promise<void> {
  const app = join(bin, MAC_HELPER.bundle);
  const executable = join(app, MAC_HELPER.executable);
  await mkdir(dirname(executable), { recursive: true });
  await rename(join(bin, basename(executable)), executable);
  // Node finds them here by looking upwards from the executable, and codesign takes them for resources.
  await rename(join(bin, "node_modules"), join(app, "Contents/node_modules"));
  await writeFile(join(app, "Contents/Info.plist"), infoPlist(version));
  await signer.sign(
    app,
    (await filesIn(app)).filter((file) => /\.(node|dylib)$/.test(file)),
  );

  const manifest: MacHelperManifest = { version, sealed: signer.seals, files: {} };
  for (const file of await filesIn(app)) {
    manifest.files[relative(app, file)] = createHash("sha256")
      .update(await readFile(file))
      .digest("hex");
  }
  await writeFile(join(bin, MAC_HELPER.manifest), JSON.stringify(manifest, null, 2));
}
