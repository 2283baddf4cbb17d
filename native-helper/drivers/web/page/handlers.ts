/** Which events an element has listeners for. Script cannot tell, so the helper asks the browser, once for each. */

/** Each costs a message. A page with more at once is a map or a chart, whose marks go by their cursor. */
const MOST_AT_ONCE = 300;

const known = new WeakMap<Element, string[]>();
let unasked: Element[] = [];
let asked: Element[] = [];

export function askForHandlers(element: Element): void {
  if (known.has(element)) return;
  known.set(element, []);
  if (unasked.length < MOST_AT_ONCE) unasked.push(element);
}

export function hasUnasked(): boolean {
  return unasked.length > 0;
}

export function takeUnasked(): Element[] {
  [asked, unasked] = [unasked, []];
  return asked;
}

/** `types` is in the order of `takeUnasked`. */
export function noteHandlers(types: string[][]): void {
  for (const [index, element] of asked.splice(0).entries()) known.set(element, types[index] ?? []);
}

export function handles(element: Element, type: RegExp): boolean {
  return known.get(element)?.some((each) => type.test(each)) ?? false;
}
