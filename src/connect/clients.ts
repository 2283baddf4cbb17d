import { homedir } from "node:os";
import { join } from "node:path";
import { DESKTOP_VARIABLES } from "../shared/desktop-variables.ts";

/** An MCP client whose user-level configuration Deskhand can write. */
export interface McpClient {
  id: string;
  title: string;
  file: string;
  format: "json" | "toml";
  /** The key that holds its servers. */
  section: string;
  /** What its entry needs besides `command` and `args`. */
  extra?: Record<string, unknown>;
  /** Fields that a user may tune: a value of theirs stays, and a list of theirs is added to. */
  defaults?: Record<string, unknown>;
}

export function mcpClients(): McpClient[] {
  const { env, platform } = process;
  const home = homedir();
  const settings =
    platform === "darwin" ? join(home, "Library", "Application Support") : env.XDG_CONFIG_HOME || join(home, ".config");
  const json = { format: "json", section: "mcpServers" } as const;
  return [
    {
      id: "claude-code",
      title: "Claude Code",
      file: join(env.CLAUDE_CONFIG_DIR || home, ".claude.json"),
      ...json,
      extra: { type: "stdio" },
    },
    {
      id: "claude-desktop",
      title: "Claude Desktop",
      file: join(settings, "Claude", "claude_desktop_config.json"),
      ...json,
    },
    {
      id: "codex",
      title: "Codex",
      file: join(env.CODEX_HOME || join(home, ".codex"), "config.toml"),
      format: "toml",
      section: "mcp_servers",
      // Codex passes on only the variables that it is told to.
      defaults: { tool_timeout_sec: 660, ...(platform === "linux" && { env_vars: DESKTOP_VARIABLES }) },
    },
    { id: "gemini", title: "Gemini CLI", file: join(env.GEMINI_CLI_HOME || home, ".gemini", "settings.json"), ...json },
    { id: "cursor", title: "Cursor", file: join(home, ".cursor", "mcp.json"), ...json },
    {
      id: "vscode",
      title: "VS Code",
      file: join(settings, "Code", "User", "mcp.json"),
      format: "json",
      section: "servers",
      extra: { type: "stdio" },
    },
  ];
}
