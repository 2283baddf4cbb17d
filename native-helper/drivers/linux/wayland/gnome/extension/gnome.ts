/** The parts of GNOME Shell that the extension is handed by its entry file, which differs between versions. */

// biome-ignore lint/suspicious/noExplicitAny: GObject introspection makes these objects at run time, by the Shell's version.
export type GObject = any;

export type Gnome = Record<
  | "Cairo"
  | "Clutter"
  | "Gdk"
  | "Gio"
  | "GLib"
  | "Meta"
  | "Shell"
  | "St"
  | "Main"
  | "Config"
  | "KeyboardManager"
  | "global",
  GObject
>;

/** Connects a handler to signals, and returns what disconnects it. */
export function connect(object: GObject, signals: string[], handler: (...args: GObject[]) => unknown): () => void {
  const ids: number[] = signals.map((signal) => object.connect(signal, handler));
  return () => {
    for (const id of ids.splice(0)) object.disconnect(id);
  };
}

export function sleep({ GLib }: Gnome, ms: number): Promise<void> {
  return new Promise((resolve) => GLib.timeout_add(GLib.PRIORITY_DEFAULT, ms, () => void resolve()));
}
