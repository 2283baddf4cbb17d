/** What the system says of a device without a hierarchy dump, in one round trip. */
import type { Rect } from "../../../src/protocol/node.ts";
import type { Overlay } from "../common/phone/phone.ts";
import { parseBounds } from "./hierarchy.ts";
import { isVisible, overlaysIn, packageOf, recordsIn, toastsIn } from "./overlays.ts";

export interface Status {
  /** The API level. */
  sdk: number;
  booted: boolean;
  virtual: boolean;
  asleep: boolean;
  locked: boolean;
  /** The window with the focus, and the package that owns it. */
  focus?: string;
  owner?: string;
  /** The packages whose activities show on the display. */
  showing: string[];
  /** In the units of input, as the screen is turned now. */
  area?: Rect;
  keyboard?: Rect;
  overlays: Overlay[];
  /** The packages that have a toast up. */
  toasts: string[];
}

const PROPERTIES = ["ro.build.version.sdk", "sys.boot_completed", "ro.kernel.qemu", "ro.boot.qemu"];
const WANTED = [
  "mDisplayId=|mCurrentFocus=| cur=|mAwake=|Lockscreen=|mIsShowing=|type=ime |ITYPE_IME ",
  "Window #| package=| ty=|mHasSurface=|isVisible=|mFrame=| frame=| fl=|touchable region=",
].join("|");
/** Older versions give a window's type as a number. Bars, keyboards and overlays have others. */
const ACTIVITY = / ty=(?:(?:BASE_|DRAWN_)?APPLICATION(?:_STARTING)?|[1-4])\b/;
const END = "deskhand-end";

/** The sections are named because a whole `dumpsys window` starts with the windows as they were at the last ANR. */
export const STATUS_COMMAND = [
  ...PROPERTIES.map((name) => `echo ${name}=$(getprop ${name})`),
  `for part in displays policy windows; do dumpsys window $part; done 2>&1 | grep -E '${WANTED}'`,
  `echo ${END}`,
].join("; ");

function isShowing(record: string): boolean {
  return ACTIVITY.test(record) && isVisible(record);
}

/** Undefined if the output stops short. */
export function parseStatus(output: string): Status | undefined {
  if (!output.includes(END)) return undefined;
  const property = (name: string): string | undefined => new RegExp(`^${name}=(\\S*)`, "m").exec(output)?.[1];
  const [sdk, booted, ...qemu] = PROPERTIES.map(property);
  // Input goes to display 0, which need not be listed first.
  const main = output.slice(Math.max(0, output.search(/Display: mDisplayId=0\b/)));
  const [, focus, title = ""] = /mCurrentFocus=Window\{(\w+) (?:u\d+ )?(.*)\}/.exec(main) ?? [];
  const records = recordsIn(output);
  const record = records.find((each) => each.startsWith(`Window{${focus} `));
  const [, width, height] = / cur=(\d+)x(\d+)/.exec(main) ?? [];
  const frame = /type=(?:ime|ITYPE_IME) frame=(\S+).* visible=true/.exec(main)?.[1];
  const keyboard = frame === undefined ? undefined : parseBounds(frame);
  const owner = packageOf(record ?? "") ?? /^([\w.]+)\//.exec(title)?.[1];
  const area = width ? { x: 0, y: 0, width: Number(width), height: Number(height) } : undefined;
  // The shade is no overlay once it has been pulled down and has the focus.
  const others = records.filter((each) => each !== record);
  return {
    sdk: Number(sdk),
    booted: booted === "1",
    virtual: qemu.includes("1"),
    // Some versions print the next field with no space between.
    asleep: /mAwake=(true|false)/.exec(main)?.[1] === "false",
    locked: /(?:mShowingLockscreen|mDreamingLockscreen|mIsShowing)=true/.test(output),
    focus,
    owner,
    showing: [...new Set(records.filter(isShowing).flatMap((each) => packageOf(each) ?? []))],
    area,
    overlays: area ? overlaysIn(others, owner, area) : [],
    toasts: toastsIn(records),
    keyboard: keyboard?.height ? keyboard : undefined,
  };
}
