import { isKnownAs } from "../../known-apps.ts";
import { guestApp } from "../common/phone/phone.ts";
import type { App, Trait } from "../driver.ts";

export function guestOf(name: string, emulator: boolean): App {
  const traits: Trait[] = [];
  if (isKnownAs(name, "android settings") || (!emulator && isKnownAs(name, "android prompt"))) traits.push("settings");
  if (isKnownAs(name, "secrets", "android secrets")) traits.push("secrets");
  if (isKnownAs(name, "terminal")) traits.push("terminal");
  return guestApp(name, traits);
}
