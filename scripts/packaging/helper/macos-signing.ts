/** Signs the bundle: with Apple's tools on a Mac, and ad hoc with conda-forge's anywhere else. */
import { execFile } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { MAC_HELPER, propertyList } from "../../../src/protocol/macos.ts";
import { assertSigned } from "./macos-signature.ts";

export interface Signer {
  /** Whether its signature covers the whole bundle. */
  seals: boolean;
  sign(app: string, libraries: string[]): Promise<void>;
}

type Run = (program: string, args: string[]) => Promise<{ stdout: string }>;

/** Where `npm run package` has micromamba put the tools. */
const TOOLS = join(homedir(), ".cache/deskhand-dev/macos-tools");

/** V8 compiles code, and scripts send Apple events. Nothing here lets another's library or a debugger in. */
const ENTITLEMENTS = propertyList({
  "com.apple.security.cs.allow-jit": true,
  "com.apple.security.cs.allow-unsigned-executable-memory": true,
  "com.apple.security.automation.apple-events": true,
});

const run = promisify(execFile);

async function withEntitlements(work: (file: string, scratch: string) => Promise<unknown>): Promise<void> {
  const scratch = await mkdtemp(join(tmpdir(), "deskhand-sign-"));
  try {
    await writeFile(join(scratch, "entitlements.plist"), ENTITLEMENTS);
    await work(join(scratch, "entitlements.plist"), scratch);
  } finally {
    await rm(scratch, { recursive: true });
  }
}

/** Without an identity it signs ad hoc and leaves out the hardened runtime, which would reject the teamless modules. */
export function appleSigner(identity: string | undefined, notaryProfile: string | undefined, tool: Run = run): Signer {
  if (notaryProfile && !identity)
    throw new Error("Notarisation needs a Developer ID: set DESKHAND_SIGN_IDENTITY as well.");
  const options = ["--force", "--sign", ...(identity ? [identity, "--options", "runtime", "--timestamp"] : ["-"])];
  return {
    seals: true,
    sign: (app, libraries) =>
      withEntitlements(async (entitlements, scratch) => {
        for (const library of libraries) await tool("codesign", [...options, library]);
        await tool("codesign", [...options, "--entitlements", entitlements, app]);
        await tool("codesign", ["--verify", "--deep", "--strict", app]);
        if (!notaryProfile) return;
        const zip = join(scratch, "helper.zip");
        await tool("ditto", ["-c", "-k", "--keepParent", app, zip]);
        const submit = [
          "notarytool",
          "submit",
          zip,
          "--keychain-profile",
          notaryProfile,
          "--wait",
          "--output-format",
          "json",
        ];
        // The tool also succeeds when Apple turns the app down.
        const { id, status } = JSON.parse((await tool("xcrun", submit)).stdout);
        if (status !== "Accepted")
          throw new Error(`Apple's answer was ${status}. For why, run: xcrun notarytool log ${id}`);
        await tool("xcrun", ["stapler", "staple", app]);
        await tool("spctl", ["--assess", "--type", "execute", app]);
      }),
  };
}

function findTool(name: RegExp): string | undefined {
  const folders = [join(TOOLS, "bin"), ...(process.env.PATH ?? "").split(delimiter)].filter((folder) =>
    existsSync(folder),
  );
  return folders.flatMap((folder) =>
    readdirSync(folder).flatMap((file) => (name.test(file) ? [join(folder, file)] : [])),
  )[0];
}

function crossSigner(): Signer | undefined {
  const codesign = findTool(/^sigtool-codesign$/);
  const allocate = findTool(/^arm64-apple-darwin[\d.]*-codesign_allocate$/);
  if (!codesign || !allocate) return undefined;
  return {
    seals: false,
    sign: (app, libraries) =>
      withEntitlements(async (entitlements) => {
        const executable = join(app, MAC_HELPER.executable);
        const args = [
          "--force",
          "--sign",
          "-",
          "--identifier",
          MAC_HELPER.bundleId,
          "--entitlements",
          entitlements,
          executable,
        ];
        await run(codesign, args, { env: { ...process.env, CODESIGN_ALLOCATE: allocate } });
        // The modules come signed. Apple silicon ends a process that loads code whose signature does not hold.
        for (const file of [executable, ...libraries]) assertSigned(await readFile(file), file);
      }),
  };
}

/** Why the Mac helper cannot be built on this machine, if it cannot. */
export function macHelperObstacle(): string | undefined {
  if (process.platform === "darwin" || crossSigner()) return undefined;
  return `signing for macOS needs two tools from conda-forge: micromamba create -p ${TOOLS} -c conda-forge sigtool cctools_osx-arm64`;
}

export function signerHere(): Signer {
  const { DESKHAND_SIGN_IDENTITY: identity, DESKHAND_NOTARY_PROFILE: profile } = process.env;
  if (process.platform === "darwin") return appleSigner(identity || undefined, profile || undefined);
  if (identity || profile) throw new Error("Signing with a Developer ID needs a Mac.");
  const signer = crossSigner();
  if (!signer) throw new Error(macHelperObstacle());
  return signer;
}
