/** Simulator.app for the macOS stand-in: a window that shows a 400 by 800 point device at half size. */
import { button, checkbox, el, field, label, window } from "../../macos/standin/element.ts";
import type { AppSpec } from "../../macos/standin/stand-in.ts";

const ZOOM = 0.5;
const SCREEN = [20, 70, 400 * ZOOM, 800 * ZOOM];
/** A row of the device's screen, `y` points down. */
const at = (y: number) => [SCREEN[0] + 20 * ZOOM, SCREEN[1] + y * ZOOM, 360 * ZOOM, 40 * ZOOM];

export const SIMULATOR: AppSpec = {
  name: "Simulator",
  id: "com.apple.iphonesimulator",
  signer: "apple",
  deaf: true,
  build(app) {
    const say = (text: string) => app.find("status").set({ AXValue: text });
    const screen = el("AXGroup", { AXSubrole: "iOSContentGroup", frame: SCREEN }, [
      label("Ready", at(50), { AXIdentifier: "status" }),
      field("Name", at(100)),
      field("Password", at(200), { AXSubrole: "AXSecureTextField" }),
      checkbox("Accept terms", at(300)),
      button("Check", at(350), () => say("Looks good")),
      button("Later", at(450), () => {}, { AXEnabled: false }),
      button("Create account", at(600), () => say(`Welcome, ${app.find("Name").value}`)),
    ]);
    // The toolbar's button has the screen's proportions.
    return [window("iPhone 16 – iOS 18.2", [950, 40, 240, 490], [button("Rotate", [150, 10, 48, 24]), screen])];
  },
};
