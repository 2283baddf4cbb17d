import type { Handlers } from "../context.ts";
import { ownAction } from "./act.ts";
import { apps, check } from "./check.ts";
import { click, drag, hover, scroll } from "./click.ts";
import { clipboard } from "./clipboard.ts";
import { install } from "./install.ts";
import { open } from "./open.ts";
import { screenshot } from "./screenshot.ts";
import { script } from "./script.ts";
import { set } from "./set.ts";
import { snapshot } from "./snapshot.ts";
import { press, type } from "./type.ts";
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
