/** How the helper's process is started, so that it stays small. Neither can be set once it runs. */

export const HELPER_FLAGS: string[] = [
  // V8 would let the young generation grow past 100 MB, although little of a call outlives it.
  "--max-semi-space-size=2",
  // It would let the old one grow to four times what is in use, and keep the buffers that its garbage holds.
  "--heap-growing-percent=40",
  // Its own collections in idle time free next to nothing. The helper makes a thorough one, and only if it is large.
  "--no-memory-reducer",
];

/** glibc would give each thread an arena of its own, and keep the pictures that were freed there. */
export const HELPER_ENV: Record<string, string> = { MALLOC_ARENA_MAX: "1" };
