import * as z from "zod";
import { Problem } from "../../src/protocol/errors.ts";
import type { SessionInfo } from "../../src/protocol/messages.ts";
import { REST_SESSION } from "../../src/protocol/rest.ts";
import { controlPath } from "../../src/shared/pause.ts";
import type { Session, Sessions } from "../session.ts";
import { StoredFile } from "../store.ts";

const schema = z.object({
  version: z.literal(1),
  paused: z.boolean(),
  stops: z.array(
    // `released` lists the later connections that the user has let continue.
    z.object({ session: z.string(), client: z.string(), at: z.number(), released: z.array(z.string()).optional() }),
  ),
});
type Stored = z.infer<typeof schema>;
type Stop = Stored["stops"][number];

const NEXT = "Ask the user before going on.";

/** REST clients share one token and choose their own names, so nothing tells them apart, and a stop is on them all. */
function isOn(stop: Stop, id: string): boolean {
  return stop.session === id || (stop.session.startsWith(REST_SESSION) && id.startsWith(REST_SESSION));
}

/** A stop also holds the connections that its client makes afterwards, or reconnecting would lift it. */
function covers(stop: Stop, { id, client, started }: Session): boolean {
  return isOn(stop, id) || (stop.client === client && started >= stop.at && !stop.released?.includes(id));
}

/** Pause and Stop. They are stored, so that they hold until the user lifts them. */
export class Control {
  readonly file: StoredFile<Stored>;
  readonly #sessions: Sessions;
  /** What could not be saved, as on a full disk. It holds for as long as this helper runs. */
  #unsaved: Stored | undefined;

  constructor(home: string, sessions: Sessions) {
    const running: Stored = { version: 1, paused: false, stops: [] };
    this.file = new StoredFile(controlPath(home), "The pause state", schema, running);
    this.#sessions = sessions;
  }

  get paused(): boolean {
    return this.#read().paused;
  }

  /** Why this session may not make a call now. The user's own calls from the inspector are never held. */
  objection(session: Session): Problem | undefined {
    if (session.role === "user") return undefined;
    const { paused, stops } = this.#read();
    if (paused) return new Problem("paused", "the user has paused Deskhand", { next: NEXT });
    const stopped = stops.some((stop) => covers(stop, session));
    return stopped ? new Problem("stopped", "the user has stopped this session", { next: NEXT }) : undefined;
  }

  setPaused(paused: boolean): void {
    this.#write({ ...this.#read(), paused });
  }

  setStopped(id: string, stopped: boolean): void {
    const state = this.#read();
    const session = this.#sessions.all().find((each) => each.id === id);
    const stops = state.stops
      .filter((stop) => !isOn(stop, id))
      .map((stop) => (session && covers(stop, session) ? { ...stop, released: [...(stop.released ?? []), id] } : stop));
    if (!session && (stopped || stops.length === state.stops.length)) {
      throw new Problem("not-found", "there is no such session", { next: "List the sessions first." });
    }
    if (stopped && session) stops.push({ session: id, client: session.client, at: Date.now() });
    this.#write({ ...state, stops });
  }

  /** The live sessions, and the stopped ones that have gone, so that the user can still lift those. */
  list(): Omit<SessionInfo, "answers">[] {
    const { stops } = this.#read();
    const live = this.#sessions.all().filter((session) => session.role !== "user");
    return [
      ...live.map((session) => {
        const { id, client, started, calls, running } = session;
        return {
          id,
          client,
          started,
          calls,
          acting: running.size > 0,
          stopped: stops.some((stop) => covers(stop, session)),
          inherited: stops.some((stop) => covers(stop, session)) && !stops.some((stop) => isOn(stop, id)),
        };
      }),
      ...stops
        .filter((stop) => !live.some(({ id }) => isOn(stop, id)))
        .map(({ session, client, at }) => ({
          id: session,
          client,
          started: at,
          calls: 0,
          acting: false,
          stopped: true,
          inherited: false,
        })),
    ];
  }

  /** A damaged file reads as paused, and resuming writes a whole one. */
  #read(): Stored {
    try {
      return this.#unsaved ?? this.file.read();
    } catch {
      return { version: 1, paused: true, stops: [] };
    }
  }

  #write(state: Stored): void {
    this.#unsaved = state;
    for (const session of this.#sessions.all()) {
      const objection = this.objection(session);
      if (objection) for (const controller of session.running) controller.abort(objection);
    }
    this.file.write(state);
    this.#unsaved = undefined;
  }
}
