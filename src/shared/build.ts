import type { Build } from "../protocol/messages.ts";

declare const DESKHAND_BUILD: Build;

/** Filled in by the bundler. */
export const BUILD: Build = DESKHAND_BUILD;
