import { join } from "node:path";
import * as z from "zod";
import type { AppIdentity, Remembered } from "../../src/protocol/messages.ts";
import type { App } from "../drivers/driver.ts";
import { StoredFile } from "../store.ts";
import { ruleCovers } from "./origins.ts";

const schema = z.object({
  version: z.literal(1),
  answers: z.array(
    z.union([
      z.object({ allow: z.boolean(), app: z.object({ id: z.string(), name: z.string(), signer: z.string() }) }),
      z.object({ allow: z.boolean(), origin: z.string() }),
    ]),
  ),
});

/** What an answer is about: an app or an origin. */
export interface Subject {
  app?: AppIdentity;
  origin?: string;
}

/** A subject as a string to compare. An app with the same id from another signer is another app. */
export function subjectKey({ app, origin }: Subject): string {
  return JSON.stringify(app ? ["app", app.id, app.signer] : ["origin", origin]);
}

/** The answers that the user gave for always. */
export class Approvals {
  readonly file: StoredFile<{ version: 1; answers: Remembered[] }>;

  constructor(home: string) {
    this.file = new StoredFile(join(home, "approvals.json"), "The list of approvals", schema, {
      version: 1,
      answers: [],
    });
  }

  all(): Remembered[] {
    return this.file.read().answers;
  }

  /** The answer that decides about an app or an origin. Of several, a no wins. */
  deciding(subject: Subject): Remembered | undefined {
    const key = subjectKey(subject);
    const about = this.all().filter((answer) =>
      answer.origin && subject.origin ? ruleCovers(answer.origin, subject.origin) : subjectKey(answer) === key,
    );
    return about.find(({ allow }) => !allow) ?? about[0];
  }

  add(answers: Remembered[]): void {
    const keys = answers.map(subjectKey);
    this.file.write({
      version: 1,
      answers: [...this.all().filter((old) => !keys.includes(subjectKey(old))), ...answers],
    });
  }

  /** Returns what was forgotten. */
  forget(matches: (answer: Remembered) => boolean): Remembered[] {
    const gone = this.all().filter(matches);
    if (gone.length > 0)
      this.file.write({ version: 1, answers: this.all().filter((answer) => !gone.includes(answer)) });
    return gone;
  }
}

export function identityOf({ id, name, signer }: App): AppIdentity {
  return { id, name, signer };
}
