/** Shows a tab as another screen would. The browser undoes all of it when the connection ends. */
import type { Call } from "../../call.ts";
import type { Emulated, Emulation } from "../common/emulation.ts";
import type { Tab } from "./tab.ts";

/** After two frames the page has heard of the change, and has drawn its answer. */
const MEASURE = `new Promise((done) => {
  requestAnimationFrame(() => requestAnimationFrame(done));
  setTimeout(done, 500);
}).then(() => ({
  width: innerWidth,
  height: innerHeight,
  screen: { width: screen.width, height: screen.height },
  layoutWidth: document.documentElement.clientWidth,
  touch: navigator.maxTouchPoints > 0,
  colorScheme: matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light",
}))`;

export async function emulate(tab: Tab, emulation: Emulation, call: Call): Promise<Emulated> {
  const { width = 0, height = 0, device, colorScheme = "" } = emulation;
  const { session } = tab;
  await tab.wait(tab.wake(), call);
  const metrics = { width, height, deviceScaleFactor: device?.scale ?? 0, mobile: device !== undefined };
  call.markSent();
  await tab.wait(
    Promise.all([
      width || height
        ? session.send("Emulation.setDeviceMetricsOverride", metrics)
        : session.send("Emulation.clearDeviceMetricsOverride"),
      session.send("Emulation.setTouchEmulationEnabled", { enabled: device !== undefined }),
      session.send("Emulation.setUserAgentOverride", { userAgent: device?.userAgent ?? "" }),
      session.send("Emulation.setEmulatedMedia", { features: [{ name: "prefers-color-scheme", value: colorScheme }] }),
    ]),
    call,
  );
  const { context } = await tab.wait(tab.document(), call);
  const asked = { expression: MEASURE, uniqueContextId: context.uniqueId, returnByValue: true, awaitPromise: true };
  const { screen, ...measured } = (await tab.wait(session.send("Runtime.evaluate", asked), call)).result.value;
  // A device zooms a wide page out, so its window's size is the page's choice and only its screen's is fixed.
  return device ? { ...measured, ...screen } : measured;
}
