import { type Notice, notice } from "./messages.ts";

/** The permissions that macOS gives the helper. Each is also the name of a `Diagnosis`, for `repair`. */
export const GRANTS: string[] = ["Accessibility", "Screen Recording"];

/** A client's call needed a permission that the helper does not hold. */
export const permissionMissing: Notice<{ client: string; grant: string }> = notice("permissionMissing");
