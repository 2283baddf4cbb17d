const PATHS = ["cwd", "path", "file"];

/** A copy of a call's arguments with each path rewritten, those in `expect` and in `steps` included. */
export function withPaths<Args>(args: Args, rewrite: (path: string) => string): Args {
  if (typeof args !== "object" || args === null || Array.isArray(args)) return args;
  const rewritten = Object.entries(args).map(([name, value]: [string, unknown]) => {
    if (PATHS.includes(name) && typeof value === "string") return [name, rewrite(value)];
    if (name === "steps" && Array.isArray(value)) return [name, value.map((step) => withPaths(step, rewrite))];
    return [name, name === "expect" ? withPaths(value, rewrite) : value];
  });
  return Object.fromEntries(rewritten);
}
