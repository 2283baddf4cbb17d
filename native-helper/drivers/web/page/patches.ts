/** In the page's own world: wraps its functions and listens to its objects for a while, and then puts all back. */

// biome-ignore lint/suspicious/noExplicitAny: these stand for functions of any signature
export type Callable = (...args: any[]) => any;
export type Around = (proceed: () => unknown, args: unknown[], self: EventTarget) => unknown;

interface Patch {
  owner: Record<string, Callable>;
  method: string;
  around: Around;
  original?: Callable;
  wrapper?: Callable;
}

const patches: Patch[] = [];
let active = false;
let undo: (() => void)[] = [];

export function wrap(ownerName: string, methods: string, around: Around): void {
  const globals = window as unknown as Record<string, { prototype?: object } | undefined>;
  // A name in lower case, or one under `window`, is the object itself. Any other is a class.
  const named = globals[ownerName.replace(/^window\./, "")];
  const owner = (/^[a-z]/.test(ownerName) ? named : named?.prototype) as Patch["owner"] | undefined;
  for (const method of methods.split(" ")) {
    if (typeof owner?.[method] === "function") patches.push({ owner, method, around });
  }
}

function apply(patch: Patch): void {
  const { owner, method, around } = patch;
  const current = owner[method];
  if (typeof current !== "function") return;
  if (current !== patch.original) {
    patch.original = current;
    patch.wrapper = new Proxy(current, {
      apply: (target, self, args) =>
        active ? around(() => Reflect.apply(target, self, args), args, self) : Reflect.apply(target, self, args),
    });
  }
  Reflect.set(owner, method, patch.wrapper);
}

export function listen(target: EventTarget, type: string, listener: Callable): void {
  target.addEventListener(type, listener);
  undo.push(() => target.removeEventListener(type, listener));
}

export function applyPatches(): void {
  active = true;
  // Another frame's message would come from the wrapper, and so seem to be the window's own.
  const framed = window.length > 0 || window !== top;
  for (const patch of patches)
    if (!framed || patch.method !== "postMessage" || patch.owner !== (window as object)) apply(patch);
}

export function removePatches(): void {
  if (!active) return;
  active = false;
  // If the page has wrapped a wrapper meanwhile, that one stays where it is and passes calls on.
  for (const { owner, method, original, wrapper } of patches)
    if (owner[method] === wrapper) Reflect.set(owner, method, original);
  for (const step of undo) step();
  undo = [];
}
