import { inEditor, interfaces } from "./interfaces/rows.ts";
import { real } from "./native/real.ts";
import { native } from "./native/rows.ts";
import { wayland } from "./native/wayland.ts";
import { processes } from "./processes.ts";
import { scaling } from "./scaling.ts";
import type { Suite } from "./suite.ts";
import { web } from "./web/rows.ts";

export const SUITES: Suite<any>[] = [native, real, wayland, web, interfaces, inEditor, scaling, processes];
