/** How the helper's process is started, so that it stays small. Neither can be set once it runs. */

/** V8 would let the young generation grow past 100 MB, although little of a call outlives it. */
export const HELPER_FLAGS: string[] = ["--max-semi-space-size=4"];

/** glibc would give each thread an arena of its own, and keep the pictures that were freed there. */
export const HELPER_ENV: Record<string, string> = { MALLOC_ARENA_MAX: "1" };
