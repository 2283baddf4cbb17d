/**
 * An app's background: what it has changed with no cause that is known. An input of ours that had an effect, and the
 * user's own, each explain what changes for a moment. Every other change is a surprise, and counts against its place.
 */
import { AFTERMATH_MS, CLOCK_TICK_MS, NOISE_MEMORY_MS, OVERDUE_MS, RESTLESS_MS, USER_EFFECT_MS } from "../../timing.ts";
import type { Place } from "./places.ts";

const KEPT = 2_000;
const SPANS_KEPT = 64;
/** This many of a family that have changed by themselves speak against the rest. */
const FAMILY = 3;
const RESTLESS_SURPRISES = 3;

export interface Span {
  from: number;
  to: number;
}

export interface Sighting {
  place: Place;
  at: number;
  /** The time between its changes, if it keeps changing by itself. Asked later, when more is known. */
  period(): number | undefined;
}

/** A change that came `delay` ms after an input, in the span for which that was watched. No delay if it may be another's. */
export type Sequel = Span & { delay?: number };

/** Sets a key as the newest, and drops the oldest beyond the limit. */
function keep<T>(map: Map<string, T>, key: string, value: T): void {
  map.delete(key);
  map.set(key, value);
  if (map.size > KEPT) map.delete(map.keys().next().value as string);
}

function isWithin(time: number, spans: Span[]): boolean {
  return spans.some(({ from, to }) => from <= time && time <= to);
}

export class Background {
  #sightings: Sighting[] = [];
  #ours: Span[] = [];
  #users: Span[] = [];
  /** When anything last changed by surprise, oldest first. */
  #surprises: number[] = [];
  readonly #byPlace = new Map<string, number[]>();
  readonly #byFamily = new Map<string, Map<string, number>>();
  /** For each input, the places that have changed after every one of its latest uses. */
  readonly #sequels = new Map<string, Map<string, Sequel[]>>();
  /** For each input that has shown no effect, since when that is so. */
  readonly #idle = new Map<string, number>();

  see(sighting: Sighting): void {
    if (this.#sightings.push(sighting) > 2 * KEPT) this.#sightings.splice(0, KEPT);
  }

  /** An input that began at `from` had shown its effect by `to`. */
  explain(from: number, to: number): void {
    this.#ours = [...this.#ours.slice(-SPANS_KEPT), { from, to: to + AFTERMATH_MS }];
  }

  userActed(at: number): void {
    const last = this.#users.at(-1);
    if (last && at <= last.to) last.to = Math.max(last.to, at + USER_EFFECT_MS);
    else this.#users = [...this.#users.slice(-SPANS_KEPT), { from: at, to: at + USER_EFFECT_MS }];
  }

  /** Whether the user gave the app an input whose effect could show between these times. */
  userWasActive(from: number, to: number): boolean {
    return this.#users.some((span) => span.from <= to && span.to >= from);
  }

  /** Learns from all that changed before an input. What an earlier input explains ends where this one begins. */
  learnUntil(time: number): void {
    for (const span of this.#ours) span.to = Math.min(span.to, time);
    const due = this.#sightings.filter(({ at }) => at < time).sort((a, b) => a.at - b.at);
    this.#sightings = this.#sightings.filter(({ at }) => at >= time);
    for (const sighting of due) {
      if (!isWithin(sighting.at, this.#ours) && !isWithin(sighting.at, this.#users)) this.#learn(sighting);
    }
  }

  /**
   * How often this place has lately changed by itself, leaving out what may well have been an input's doing.
   * Without `input` that is whatever followed any input's last use. With it, another input must have been followed twice.
   */
  surprisesAt({ id }: Place, now: number, input?: string): number {
    const times = this.#byPlace.get(id)?.filter((at) => now - at < NOISE_MEMORY_MS) ?? [];
    if (times.length === 0) return 0;
    const claimed = [...this.#sequels].flatMap(([other, places]) => {
      const sequels = places.get(id) ?? [];
      return input === undefined || other === input || sequels.length > 1 ? sequels : [];
    });
    return times.filter((at) => !isWithin(at, claimed)).length;
  }

  /** Whether this place's like have changed by themselves. For a change that came `late`, one other is enough. */
  isFamilyRestless({ id, family = "" }: Place, now: number, late: boolean): boolean {
    const members = [...(this.#byFamily.get(family) ?? [])].filter(([, at]) => now - at < NOISE_MEMORY_MS);
    return (
      members.length >= FAMILY ||
      (late && members.some(([other]) => other !== id && this.surprisesAt({ id: other }, now) > 0))
    );
  }

  get lastSurprise(): number {
    return this.#surprises.at(-1) ?? Number.NEGATIVE_INFINITY;
  }

  isRestless(now: number): boolean {
    return this.#surprises.length === RESTLESS_SURPRISES && now - (this.#surprises[0] as number) < RESTLESS_MS;
  }

  /** The changes of this place after the latest uses of this input, if none of those went without. */
  sequels(input: string, { id }: Place): Sequel[] {
    return this.#sequels.get(input)?.get(id) ?? [];
  }

  noteSequels(input: string, sequels: [Place, Sequel][]): void {
    const entries = sequels
      .slice(0, SPANS_KEPT)
      .map(([place, sequel]): [string, Sequel[]] => [place.id, [...this.sequels(input, place).slice(-7), sequel]]);
    keep(this.#sequels, input, new Map(entries));
  }

  noteOutcome(input: string, worked: boolean, at: number): void {
    const since = this.#idle.get(input);
    if (worked) this.#idle.delete(input);
    else if (since === undefined || since < this.lastSurprise) keep(this.#idle, input, at);
  }

  /** Whether an earlier use of this input was followed by nothing, however long after. */
  isDead(input: string, now: number): boolean {
    const since = this.#idle.get(input) ?? now;
    return now - since > OVERDUE_MS && this.lastSurprise < since;
  }

  #learn({ place: { id, family }, at, period: periodOf }: Sighting): void {
    const period = periodOf();
    // The noise model knows a ticker, and also when it has been stopped.
    if (period !== undefined && period <= CLOCK_TICK_MS) return;
    const times = this.#byPlace.get(id) ?? [];
    if (at - (times.at(-1) ?? Number.NEGATIVE_INFINITY) > CLOCK_TICK_MS)
      keep(this.#byPlace, id, [...times.slice(-15), at]);
    if (period !== undefined) return;
    if (family)
      keep(this.#byFamily, family, new Map([...(this.#byFamily.get(family) ?? [])].slice(-FAMILY)).set(id, at));
    const earlier = at - this.lastSurprise > CLOCK_TICK_MS ? this.#surprises : this.#surprises.slice(0, -1);
    this.#surprises = [...earlier, Math.max(at, this.lastSurprise)].slice(-RESTLESS_SURPRISES);
  }
}
