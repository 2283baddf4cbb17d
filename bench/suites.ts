import { inEditor, interfaces } from "./interfaces/rows.ts";
import { real } from "./native/real.ts";
import { native } from "./native/rows.ts";
import { wayland } from "./native/wayland.ts";
import { processes } from "./processes.ts";
import { scaling } from "./scaling.ts";
import type { Suite } from "./suite.ts";
import { web } from "./web/rows.ts";
import { desktopJobs } from "./whole/desktop.ts";
import { webJobs } from "./whole/web.ts";

export const SUITES: Suite<any>[] = [
  webJobs,
  desktopJobs,
  native,
  real,
  wayland,
  web,
  interfaces,
  inEditor,
  scaling,
  processes,
];
