/** What the system, rather than the browser, says of a process and of who listens on a port. */

import { readdir, readFile, readlink } from "node:fs/promises";
import { runProgram } from "../../../src/shared/programs.ts";

const LISTENING = "0A";
/** 127.0.0.1, and the addresses that take in every other, as /proc/net writes them. */
const REACHED_BY_LOOPBACK = /^(0100007F|0+)$/;

/** What a tool printed. One that cannot be run has found nothing. */
async function output(command: string, args: string[]): Promise<string> {
  return runProgram(command, args, { signal: AbortSignal.timeout(5000) }).then(
    ({ stdout }) => stdout.toString(),
    () => "",
  );
}

/** A process may end, or belong to another user, so what cannot be read counts as empty. */
function readProc(path: string): Promise<string> {
  return readFile(path, "utf8").catch(() => "");
}

export function listeningInodes(table: string, port: number): string[] {
  return table.split("\n").flatMap((line) => {
    const [, local = "", , state, , , , , , inode = ""] = line.trim().split(/\s+/);
    const [address = "", hexPort = ""] = local.split(":");
    return state === LISTENING && Number.parseInt(hexPort, 16) === port && REACHED_BY_LOOPBACK.test(address)
      ? [inode]
      : [];
  });
}

async function linuxListeners(port: number, candidate?: number): Promise<number[]> {
  const tables = await Promise.all(["/proc/net/tcp", "/proc/net/tcp6"].map(readProc));
  const [inode] = listeningInodes(tables.join("\n"), port);
  if (!inode) return [];
  const pids = candidate ? [candidate] : (await readdir("/proc")).map(Number).filter(Number.isInteger);
  const holds = async (pid: number): Promise<boolean> => {
    const descriptors = await readdir(`/proc/${pid}/fd`).catch(() => []);
    const links = await Promise.all(descriptors.map((fd) => readlink(`/proc/${pid}/fd/${fd}`).catch(() => "")));
    return links.includes(`socket:[${inode}]`);
  };
  const held = await Promise.all(pids.map(holds));
  return pids.filter((_, index) => held[index]);
}

/** Reads the output of `lsof -F pn`. */
export function lsofListeners(text: string, port: number): number[] {
  return text.split(/^p/m).flatMap((record) => {
    const [pid, ...fields] = record.split("\n");
    return fields.some((field) => field === `n127.0.0.1:${port}` || field === `n*:${port}`) ? [Number(pid)] : [];
  });
}

/** The ports that a process listens on at 127.0.0.1 and nowhere else. It needs macOS's lsof. */
export async function loopbackPortsOf(pid: number): Promise<number[]> {
  const text = await output("/usr/sbin/lsof", ["-nP", "-a", "-p", String(pid), "-iTCP", "-sTCP:LISTEN", "-Fn"]);
  return [...text.matchAll(/^n127\.0\.0\.1:(\d+)$/gm)].map(([, port]) => Number(port));
}

async function listeners(port: number, candidate?: number): Promise<number[]> {
  if (process.platform === "linux") return linuxListeners(port, candidate);
  return lsofListeners(await output("/usr/sbin/lsof", ["-nP", `-iTCP:${port}`, "-sTCP:LISTEN", "-Fpn"]), port);
}

/** The process that listens on a loopback port. Its children may have inherited the socket, and come after it. */
export async function ownerOfPort(port: number): Promise<number | undefined> {
  return (await listeners(port)).sort((a, b) => a - b)[0];
}

export async function listensOn(pid: number, port: number): Promise<boolean> {
  return (await listeners(port, pid)).includes(pid);
}

/** With spaces between the arguments, since Chromium rewrites its own that way. */
export async function commandLineOf(pid: number): Promise<string> {
  const line =
    process.platform === "linux"
      ? readProc(`/proc/${pid}/cmdline`)
      : output("/bin/ps", ["-ww", "-o", "args=", "-p", String(pid)]);
  return (await line).replaceAll("\0", " ").trim();
}

/** Each value that a switch may have, longest first: nothing tells a space in a path from the next argument. */
export function switchValues(commandLine: string, name: string): string[] {
  const [, rest] = new RegExp(` --${name}=(.*?)(?= --|$)`, "s").exec(commandLine) ?? [];
  const words = rest ? rest.split(" ").slice(0, 16) : [];
  return words.map((_, dropped) => words.slice(0, words.length - dropped).join(" "));
}

export async function executableOf(pid: number): Promise<string> {
  if (process.platform === "linux") return readlink(`/proc/${pid}/exe`).catch(() => "");
  return (await output("/bin/ps", ["-ww", "-o", "comm=", "-p", String(pid)])).trim();
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
