/** What lies over the app in front and is in no dump of it, from the records of `dumpsys window windows`. */
import type { Rect } from "../../../src/protocol/node.ts";
import { hull } from "../../../src/protocol/rect.ts";
import type { Overlay } from "../common/phone/phone.ts";
import { parseBounds } from "./hierarchy.ts";

/** Older versions give a window's type as a number. */
const SHADE = / ty=(?:NOTIFICATION_SHADE|2040)\b/;
const STATUS_BAR = / ty=(?:STATUS_BAR|2000)\b/;
const TOAST = / ty=(?:TOAST|2005)\b/;
const FLOATING = / ty=(?:APPLICATION_OVERLAY|PHONE|SYSTEM_ALERT|SYSTEM_OVERLAY|2038|2002|2003|2006)\b/;
/** A status bar is less high than this part of the screen. */
const BAR = 0.1;

export function packageOf(record: string): string | undefined {
  return / package=([\w.]+)/.exec(record)?.[1];
}

export function isVisible(record: string): boolean {
  return !/mDisplayId=[1-9]|mHasSurface=false|isVisible=false/.test(record);
}

function frameOf(record: string): Rect | undefined {
  const frame = /(?:mFrame| frame)=(\[\S+\])/.exec(record)?.[1];
  return frame === undefined ? undefined : parseBounds(frame);
}

/** Of a window that lets touches through elsewhere, the parts that take them. */
function touchableParts(record: string): Rect[] | undefined {
  const region = /touchable region=SkRegion\((.*)\)/.exec(record)?.[1];
  if (region === undefined) return undefined;
  return [...region.matchAll(/(-?\d+),(-?\d+),(-?\d+),(-?\d+)/g)].map((edges) => {
    const [, x = 0, y = 0, right = 0, bottom = 0] = edges.map(Number);
    return { x, y, width: right - x, height: bottom - y };
  });
}

/** The shade's window is as large as the screen, and shows only while it has a banner. Before Android 11 the status bar's grows. */
function bannerIn(record: string, screen: Rect): Overlay[] {
  const isDeep = (rect: Rect | undefined): boolean => !!rect && rect.y + rect.height > screen.height * BAR;
  if (!SHADE.test(record) && !(STATUS_BAR.test(record) && isDeep(frameOf(record)))) return [];
  const touchable = touchableParts(record)?.filter(isDeep) ?? [];
  // A banner that is sliding in or out takes no touches yet, and may be anywhere near the top.
  const top = touchable.reduce(hull, { ...screen, height: screen.height / 2 });
  return [{ bounds: top, takesTouches: false }, ...touchable.map((bounds) => ({ bounds, takesTouches: true }))];
}

function floatingIn(record: string, screen: Rect): Overlay[] {
  const frame = frameOf(record) ?? screen;
  const takesTouches = !TOAST.test(record) && !/ fl=.*NOT_TOUCHABLE/.test(record);
  // A night filter tints the whole screen, and shows nothing of its own.
  if (FLOATING.test(record) && !takesTouches && frame.width >= screen.width && frame.height >= screen.height * 0.9)
    return [];
  return (touchableParts(record) ?? [frame]).map((bounds) => ({ bounds, takesTouches }));
}

export function overlaysIn(records: string[], owner: string | undefined, screen: Rect): Overlay[] {
  return records.filter(isVisible).flatMap((record) => {
    const floats = (FLOATING.test(record) || TOAST.test(record)) && packageOf(record) !== owner;
    return (floats ? floatingIn(record, screen) : bannerIn(record, screen)).filter(
      ({ bounds }) => bounds.width * bounds.height > 1,
    );
  });
}

export function recordsIn(output: string): string[] {
  return output.split(/^ *Window #\d+ /m).slice(1);
}

/** The packages that have a toast up. */
export function toastsIn(records: string[]): string[] {
  return records.flatMap((record) => (TOAST.test(record) && isVisible(record) && packageOf(record)) || []);
}

/** From Android 11 the system draws a plain toast itself, and its queue has the text. */
export const TOAST_QUEUE_COMMAND = "dumpsys notification | grep -F TextToastRecord";

/** The first line of each of a package's toasts. */
export function toastTextsIn(queue: string, owner: string): string[] {
  const records = queue.matchAll(/^ *TextToastRecord\{\w+ \d+:([\w.]+)\/.*? text=(.*?)(?: duration=\d+\})?$/gm);
  return [...records].flatMap(([, from, text]) => (from === owner && text) || []);
}
