/** The environment variables that lead to a Linux desktop. Many MCP clients do not pass them on to a server. */

// biome-ignore format: a table
export const DESKTOP_VARIABLES: string[] = [
  "DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS", "AT_SPI_BUS_ADDRESS", "XDG_RUNTIME_DIR",
  "XDG_SESSION_TYPE", "XDG_CURRENT_DESKTOP", "XDG_DATA_DIRS", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "LANG",
];

export type Variables = Record<string, string | undefined>;

export function desktopVariables(env: Variables): Record<string, string> {
  return Object.fromEntries(DESKTOP_VARIABLES.flatMap((name) => (env[name] === undefined ? [] : [[name, env[name]]])));
}

/** An empty `DISPLAY` names a desktop too: none, on purpose. */
export function namesDesktop({ DISPLAY, WAYLAND_DISPLAY }: Variables): boolean {
  return DISPLAY !== undefined || WAYLAND_DISPLAY !== undefined;
}
