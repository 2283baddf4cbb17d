import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect } from "vitest";
import { assemble } from "../../../native-helper/assemble.ts";
import { type Call, withCall } from "../../../native-helper/call.ts";
import type { ReadRequest } from "../../../native-helper/drivers/driver.ts";
import { walk } from "../../../src/protocol/node.ts";
import { renderResult } from "../../../src/protocol/result.ts";
import { OPEN } from "../../support/agent.ts";
import { DESK } from "./apps.ts";
import { type FakeApp, StandIn } from "./standin/stand-in.ts";

export const within = <T>(work: (call: Call) => Promise<T>, ms = 30_000) => withCall(ms, work);

/** A fresh stand-in for each test, with the user at work in another app. Every test also shows that nothing leaked. */
export function useStandIn() {
  let assembly: ReturnType<typeof assemble> | undefined;
  const self = {
    mac: undefined as unknown as StandIn,
    desk: undefined as unknown as FakeApp,
    /** A verb through the real engine and gate. */
    async run(verb: string, args: object = {}) {
      assembly ??= assemble(self.mac.home, self.mac.driver, []);
      const session = assembly.sessions.of({ client: "Test agent", session: "test", role: "agent" });
      const result = await assembly.runner.run(session, verb, { ...args });
      return { ...result, text: renderResult(result) };
    },
    async windows({ pid }: FakeApp) {
      const { driver } = self.mac;
      return within(async (call) => driver.windows((await driver.identify(pid, call)) as any, call));
    },
    /** The first window, straight from the driver. */
    async read(app: FakeApp, request: Partial<ReadRequest> = {}) {
      const [window] = await self.windows(app);
      const before = self.mac.count("messages");
      const root = await within((call) =>
        self.mac.driver.read(window, { scope: "view", limit: 20_000, ...request }, call),
      );
      const nodes = [...walk(root)];
      return {
        window,
        root,
        nodes,
        messages: self.mac.count("messages") - before,
        named: (name: string) => nodes.find((node) => node.name === name) as any,
      };
    },
  };
  beforeEach(() => {
    assembly = undefined;
    self.mac = new StandIn();
    self.desk = self.mac.launch(DESK);
    writeFileSync(
      join(self.mac.home, "config.json"),
      JSON.stringify({ ...OPEN, allowApps: ["*", "com.apple.Terminal"] }),
    );
  });
  afterEach(async () => {
    assembly?.runner.services.ids.close();
    expect(await self.mac.close(), "references that the driver never released").toBe(0);
  });
  return self;
}
