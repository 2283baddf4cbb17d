/** Which tab `open` sends to an address, so that a session leaves one tab for each site and not for each call. */

import { originOf } from "../../gate/origins.ts";
import type { Session } from "../../session.ts";
import { instanceOf, isEmbedded, type WindowHandle } from "../apps/windows.ts";
import type { CallContext } from "../context.ts";

/** The `window` that asks for a new tab. */
export const NEW_TAB = "new";

/** The tabs that each session has made with `open`. All others are the user's, a page's or another session's. */
const made = new WeakMap<Session, string[]>();

const keyOf = ({ window }: WindowHandle): string => `${instanceOf(window.app)} ${window.id}`;

export function noteMadeTab(handle: WindowHandle, session: Session): void {
  if (isEmbedded(handle)) made.set(session, [...(made.get(session) ?? []), keyOf(handle)]);
}

/** The session's latest tab at the site of `url`. One that is in front may be in the user's hands, and is left alone. */
export function spareTab(
  url: string,
  handles: WindowHandle[],
  { session, access }: CallContext,
): WindowHandle | undefined {
  const site = originOf(url);
  const spare = handles.filter(
    ({ window }) => site && !window.active && originOf(window.url ?? "") === site && access.shows(window),
  );
  return (made.get(session) ?? []).flatMap((key) => spare.filter((handle) => keyOf(handle) === key)).at(-1);
}
