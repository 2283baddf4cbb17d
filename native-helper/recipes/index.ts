import type { Runner } from "../engine/runner.ts";
import type { UserService } from "../server/connection.ts";
import type { Sessions } from "../session.ts";
import { batch } from "./batch/batch.ts";
import { Library } from "./library.ts";
import { recipesService } from "./service.ts";
import { handleTest } from "./tests.ts";

/** Adds `batch` and `recipe` to the engine, and returns what the user's own clients are offered. */
export function addRecipes(runner: Runner, sessions: Sessions): UserService {
  const library = new Library(runner.services);
  runner.add({
    composers: {
      batch,
      recipe: (args, context) =>
        args.path === undefined ? library.handle(args, context) : handleTest(args.path, args, library, context),
    },
    sending: (record) => library.runs.sending(record),
    finished: (record, result) => library.history.finished(record, result),
    suggest: (record) => library.offer(record),
    introduce: (app) => library.introduce(app),
  });
  return recipesService(runner, sessions, library);
}
