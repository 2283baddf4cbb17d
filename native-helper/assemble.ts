import type { DesktopDriver, Driver } from "./drivers/driver.ts";
import { ChangeMonitors } from "./engine/action/noise/monitor.ts";
import { Queues } from "./engine/apps/queues.ts";
import { AppRegistry } from "./engine/apps/registry.ts";
import { Runner } from "./engine/runner.ts";
import { Ids } from "./engine/tree/ids.ts";
import { Refs } from "./engine/tree/refs.ts";
import { Gate } from "./gate/gate.ts";
import { inspectorService } from "./inspector/service.ts";
import { Passwords } from "./passwords/passwords.ts";
import { addRecipes } from "./recipes/index.ts";
import type { UserService } from "./server/connection.ts";
import { controlService } from "./server/control-service.ts";
import { Sessions } from "./session.ts";

export interface Assembly {
  runner: Runner;
  sessions: Sessions;
  userServices: UserService[];
}

/** Builds everything above the drivers. `others` are offered a request before the desktop is. */
export function assemble(home: string, desktop: DesktopDriver, others: Driver[]): Assembly {
  const sessions = new Sessions();
  const ids = new Ids(home);
  const runner = new Runner(new Gate(home, sessions, desktop), {
    home,
    registry: new AppRegistry(desktop, others),
    ids,
    refs: new Refs(ids),
    monitors: new ChangeMonitors(),
    queues: new Queues(),
    passwords: new Passwords(),
  });
  return {
    runner,
    sessions,
    userServices: [controlService(runner, sessions), addRecipes(runner, sessions), inspectorService(runner)],
  };
}
