/** How a page is to be shown. What is left out is as the browser has it. */
export interface Emulation {
  width?: number;
  height?: number;
  /** A phone or a tablet: a touch screen, on which a page's `viewport` tag counts. */
  device?: { scale: number; userAgent: string };
  colorScheme?: "light" | "dark";
}

/** What the page itself then measures. */
export interface Emulated {
  width: number;
  height: number;
  /** The width that it is laid out in, which on a device is its own choice. */
  layoutWidth: number;
  touch: boolean;
  colorScheme: "light" | "dark";
}
