/** Checks a Mach-O file's code signature page by page, as the kernel does. Off a Mac there is no codesign to ask. */
import { createHash } from "node:crypto";

const MACH_O_64 = 0xfeedfacf;
const CPU_ARM64 = 0x0100000c;
const HEADER_BYTES = 32;
const LC_CODE_SIGNATURE = 0x1d;
const CODE_DIRECTORY = 0xfade0c02;
const SHA_256 = 2;
const HASH_BYTES = 32;

function signatureOffset(file: Buffer): number | undefined {
  for (let left = file.readUInt32LE(16), at = HEADER_BYTES; left > 0; left--, at += file.readUInt32LE(at + 4)) {
    if (file.readUInt32LE(at) === LC_CODE_SIGNATURE) return file.readUInt32LE(at + 8);
  }
  return undefined;
}

export function assertSigned(file: Buffer, name: string): void {
  if (file.length < HEADER_BYTES || file.readUInt32LE(0) !== MACH_O_64 || file.readUInt32LE(4) !== CPU_ARM64) {
    throw new Error(`${name} is not code for Apple silicon.`);
  }
  const offset = signatureOffset(file);
  if (offset === undefined) throw new Error(`${name} is not signed.`);
  // Unlike the rest of the file, the signature is big-endian.
  const signature = file.subarray(offset);
  const blobs = Array.from({ length: signature.readUInt32BE(8) }, (_, i) =>
    signature.subarray(signature.readUInt32BE(16 + i * 8)),
  );
  const directory = blobs.find((blob) => blob.readUInt32BE(0) === CODE_DIRECTORY && blob[37] === SHA_256);
  if (directory?.readUInt32BE(32) !== offset) throw new Error(`The signature of ${name} does not cover all of it.`);
  const pageBytes = 2 ** directory.readUInt8(39);
  for (let page = 0; page * pageBytes < offset; page++) {
    const hash = createHash("sha256").update(file.subarray(page * pageBytes, Math.min((page + 1) * pageBytes, offset)));
    const at = directory.readUInt32BE(16) + page * HASH_BYTES;
    if (!hash.digest().equals(directory.subarray(at, at + HASH_BYTES)))
      throw new Error(`${name} has changed since it was signed.`);
  }
}
