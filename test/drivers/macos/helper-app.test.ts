/** Deskhand Helper.app from packaging to start. Apple's tools are played by the test; the signing here is real. */
import { execFileSync } from "node:child_process";
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, delimiter, join } from "node:path";
import { XMLParser } from "fast-xml-parser";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { finishMacHelper } from "../../../scripts/packaging/helper/macos.ts";
import { assertSigned } from "../../../scripts/packaging/helper/macos-signature.ts";
import { appleSigner, macHelperObstacle } from "../../../scripts/packaging/helper/macos-signing.ts";
import { installedHelper, installMacHelper, type MacUser, macUser, startMacHelper } from "../../../src/client/macos.ts";
import { installService, uninstallService } from "../../../src/client/macos-service.ts";
import { MAC_HELPER } from "../../../src/protocol/macos.ts";

let root: string;
let runs: string[][];
let refuse: (command: string[]) => boolean;
let user: MacUser;

beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), "deskhand-app-"));
  runs = [];
  refuse = ([, command]) => command === "print";
  user = {
    library: join(root, "Library"),
    async run(program, args) {
      runs.push([basename(program), ...args]);
      if (refuse(runs.at(-1) as string[])) throw new Error("refused by the test");
      return { stdout: '{"status":"Accepted"}', stderr: "" };
    },
  };
});
afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(root, { recursive: true });
});

function stage(executable: string | Buffer) {
  const bin = mkdtempSync(join(root, "bin-"));
  mkdirSync(join(bin, "node_modules/koffi"), { recursive: true });
  writeFileSync(join(bin, "deskhand-helper"), executable);
  writeFileSync(join(bin, "node_modules/koffi/index.js"), "");
  return bin;
}

async function packaged(version: string, seals = false) {
  const bin = stage(`helper ${version}`);
  await finishMacHelper(bin, version, { seals, sign: async () => {} });
  return bin;
}

const executable = () => join(installedHelper(user), MAC_HELPER.executable);
const signings = () => runs.filter((run) => run.includes("--sign"));

/** The least that counts as an unsigned arm64 executable: a text segment, and link-edit data. */
function machO() {
  const file = Buffer.alloc(0x4010, 0);
  const words = (at: number, ...values: number[]) => values.map((value, i) => file.writeUInt32LE(value, at + i * 4));
  const segment = (at: number, name: string, offset: number, size: number) => {
    words(at, 0x19, 72);
    file.write(name, at + 8);
    words(at + 24, offset, 1, 0x4000, 0, offset, 0, size, 0, 5, 5);
  };
  words(0, 0xfeedfacf, 0x0100000c, 0, 2, 3, 168);
  segment(32, "__TEXT", 0, 0x4000);
  segment(104, "__LINKEDIT", 0x4000, 16);
  words(176, 2, 24, 0x4000, 0, 0x4000, 16);
  return file;
}

describe("signing", () => {
  if (process.platform !== "darwin" && !macHelperObstacle()) {
    test("off a Mac it is ad hoc, holds page by page, and lets no other code in", async () => {
      expect(() => assertSigned(machO(), "it")).toThrow("not signed");
      const bin = stage(machO());
      await finishMacHelper(bin, "1.2.3");
      const signed = readFileSync(join(bin, MAC_HELPER.bundle, MAC_HELPER.executable));
      expect(signed.toString("latin1")).toContain(MAC_HELPER.bundleId);
      expect(signed.toString("latin1").match(/com\.apple\.security[\w.-]+/g)).toEqual(
        ["cs.allow-jit", "cs.allow-unsigned-executable-memory", "automation.apple-events"].map(
          (name) => `com.apple.security.${name}`,
        ),
      );
      signed[0x3000] ^= 1;
      expect(() => assertSigned(signed, "it")).toThrow("has changed");
    });
  } else console.log("conda-forge's signing tools are not in use here, so ad hoc signing off a Mac was left out.");

  test("on a Mac the hardened runtime comes only with a Developer ID, and a rejection by the notary stops it", async () => {
    await appleSigner(undefined, undefined, user.run).sign("/App", ["/App/a.node"]);
    expect(runs.flat()).not.toContain("runtime");
    runs = [];
    const signer = appleSigner("Developer ID Application", "profile", user.run);
    await signer.sign("/App", ["/App/a.node"]);
    expect(signings().map((run) => [run.includes("runtime"), run.includes("--entitlements"), run.at(-1)])).toEqual([
      [true, false, "/App/a.node"],
      [true, true, "/App"],
    ]);
    expect(runs.slice(-3).map((run) => run.slice(0, 2).join(" "))).toEqual([
      "xcrun notarytool",
      "xcrun stapler",
      "spctl --assess",
    ]);
    const rejecting = async () => ({ stdout: '{"id":"42","status":"Invalid"}' });
    await expect(appleSigner("ID", "profile", rejecting).sign("/App", [])).rejects.toThrow("notarytool log 42");
  });
});

describe("the client", () => {
  test("copies the helper once, seals and checks it, and starts it as an app", async () => {
    const bin = await packaged("1.0.0");
    await Promise.all([startMacHelper(bin, root, user), startMacHelper(bin, root, user)]);
    const { ino, mode } = statSync(executable());
    await startMacHelper(bin, root, user);
    expect([statSync(executable()).ino, mode & 0o100]).toEqual([ino, 0o100]);
    expect(runs.map((run) => run.slice(0, 2).join(" "))).toEqual([
      "codesign --force",
      "codesign --verify",
      "open -n",
      "codesign --verify",
      "open -n",
    ]);
    expect(runs.at(-1)?.slice(-5)).toEqual(["-a", installedHelper(user), "--args", "--home", root]);
    expect(readFileSync(join(installedHelper(user), "Contents/Info.plist"), "utf8")).toMatch(
      /LSUIElement<\/key>\s*<true\/>/,
    );
  });

  test("starts nothing that was changed", async () => {
    const bin = await packaged("1.0.0");
    appendFileSync(join(bin, MAC_HELPER.bundle, "Contents/node_modules/koffi/index.js"), "changed");
    await expect(startMacHelper(bin, root, user)).rejects.toMatchObject({
      code: "bad-file",
      message: expect.stringContaining("koffi"),
    });
    refuse = (run) => run.includes("--verify");
    await expect(startMacHelper(await packaged("1.0.0"), root, user)).rejects.toMatchObject({ code: "bad-file" });
    expect(runs.filter(([program]) => program === "open")).toEqual([]);
    expect(readdirSync(join(user.library, "Application Support/Deskhand"))).toEqual([]);
  });

  test("installs the helper of an update and of a roll-back, and leaves a sealed one's signature alone", async () => {
    for (const version of ["1.9.0", "1.10.0", "1.9.0"]) {
      await installMacHelper(await packaged(version, true), user);
      expect([readFileSync(executable(), "utf8"), signings()]).toEqual([`helper ${version}`, []]);
    }
  });

  test("replaces an installed copy whose seal is broken, also from several processes at once", async () => {
    const bin = await packaged("1.0.0");
    await installMacHelper(bin, user);
    writeFileSync(executable(), "changed");
    refuse = (run) =>
      run.includes("--verify") && readFileSync(join(run.at(-1) as string, MAC_HELPER.executable), "utf8") === "changed";
    await Promise.all([1, 2, 3].map(() => installMacHelper(bin, user)));
    expect(readFileSync(executable(), "utf8")).toBe("helper 1.0.0");
  });

  test("passes on no variable that loads code", async () => {
    for (const name of ["NODE_OPTIONS", "DYLD_INSERT_LIBRARIES", "ANDROID_HOME"]) vi.stubEnv(name, "marked");
    expect((await macUser().run("/usr/bin/env", [])).stdout.match(/^\w+=marked$/gm)).toEqual(["ANDROID_HOME=marked"]);
  });
});

test("the login service is installed for a home of any name, and is removed", async () => {
  const home = join(root, "a <b> & c");
  const file = join(user.library, "LaunchAgents/dev.deskhand.helper.plist");
  await installService(await packaged("1.0.0"), home, user);
  const { dict } = new XMLParser({ htmlEntities: true }).parse(readFileSync(file, "utf8"), true).plist;
  expect(dict.array[0].string).toEqual([executable(), "--home", home, "--stay"]);
  expect(runs.at(-1)).toEqual(["launchctl", "bootstrap", `gui/${process.getuid?.()}`, file]);
  await uninstallService(user);
  expect([existsSync(file), runs.at(-2)?.[1]]).toEqual([false, "bootout"]);
});

const actionlint = [
  join(homedir(), ".cache/deskhand-dev/macos-tools/bin"),
  ...(process.env.PATH ?? "").split(delimiter),
]
  .map((folder) => join(folder, "actionlint"))
  .find(existsSync);
if (actionlint) {
  test("the workflows pass actionlint", () => {
    expect(execFileSync(actionlint, { cwd: join(import.meta.dirname, "../../.."), encoding: "utf8" })).toBe("");
  });
} else console.log("actionlint is not installed, so the workflows were not checked.");
