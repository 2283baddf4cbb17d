import type { EngineVerb, Verb } from "../job.ts";
import { act } from "./act.ts";
import { apps } from "./apps.ts";
import { check } from "./check.ts";
import { click } from "./click.ts";
import { clipboard } from "./clipboard.ts";
import { drag } from "./drag.ts";
import { hover } from "./hover.ts";
import { install } from "./install.ts";
import { logs } from "./logs.ts";
import { open } from "./open.ts";
import { press } from "./press.ts";
import { screenshot } from "./screenshot.ts";
import { script } from "./script.ts";
import { scroll } from "./scroll.ts";
import { set } from "./set.ts";
import { snapshot } from "./snapshot.ts";
import { type } from "./type.ts";
import { window } from "./window.ts";

export const ENGINE_VERBS: { [V in EngineVerb]: Verb<V> } = {
  apps,
  snapshot,
  screenshot,
  check,
  logs,
  open,
  click,
  hover,
  type,
  set,
  press,
  scroll,
  drag,
  act,
  window,
  clipboard,
  script,
  install,
};
