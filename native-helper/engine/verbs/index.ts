import type { Handlers } from "../scope.ts";
import { clipboard } from "./clipboard.ts";
import { install } from "./install.ts";
import { press, type } from "./keyboard.ts";
import { apps, check } from "./look.ts";
import { open } from "./open.ts";
import { ownAction } from "./own-action.ts";
import { click, drag, hover, scroll } from "./pointer.ts";
import { screenshot } from "./screenshot.ts";
import { script } from "./script.ts";
import { set } from "./set.ts";
import { snapshot } from "./snapshot.ts";
import { window } from "./window.ts";

export const HANDLERS: Handlers = {
  apps,
  snapshot,
  screenshot,
  check,
  open,
  click,
  hover,
  type,
  set,
  press,
  scroll,
  drag,
  act: ownAction,
  window,
  clipboard,
  script,
  install,
};
