import { type Build, method } from "./messages.ts";

export const DEFAULT_PORT = 7420;
/** The name by which a container reaches its host. */
export const CONTAINER_HOST = "host.docker.internal";
/** The name that the user sees, percent-encoded. */
export const CLIENT_HEADER = "deskhand-client";
/** Calls with the same client and session share refs' history and approvals for the session. */
export const SESSION_HEADER = "deskhand-session";

/** Begins the id of every REST session, which keeps those apart from the sessions on the socket. */
export const REST_SESSION = "rest-";

export interface RestStatus extends Build {
  paused: boolean;
}

/** Where the REST API listens, if it is on, or why it could not. */
export const restAddress = method<null, { url?: string; fault?: string }>("restAddress");
