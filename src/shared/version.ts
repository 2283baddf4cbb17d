function parts(version: string): string[] {
  const [, release = "", preview] = /^([^-+]*)(?:-([^+]*))?/.exec(version) ?? [];
  // A release comes after its own previews, and "~" after any character of theirs.
  return [...release.split("."), ...(preview?.split(".") ?? ["~"])];
}

/** Semantic versioning's order. A collator would put previews last, and its tables take 2.6 MB of the helper. */
export function isNewer(version: string, than: string): boolean {
  const [ours, theirs] = [parts(version), parts(than)];
  for (const [index, part] of ours.entries()) {
    const other = theirs[index];
    if (other === undefined) return true;
    if (part !== other) return /^\d+$/.test(part + other) ? Number(part) > Number(other) : part > other;
  }
  return false;
}
