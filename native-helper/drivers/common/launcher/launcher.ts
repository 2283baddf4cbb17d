/** A program to start. `file` is the executable, found already, and `env` is laid over the desktop's environment. */
export interface Launch {
  file: string;
  args: string[];
  env: Record<string, string>;
}

/** What starting a developer's own program needs from a platform. */
export interface Launcher {
  /** What to run in its place, with the whole of its environment. It starts nothing. */
  prepare(launch: Launch): Promise<{ file: string; args: string[]; env: NodeJS.ProcessEnv }>;
  /** Whether a process was started, however indirectly, by the one that leads this session. */
  isInSession(pid: number, leader: number): boolean;
}
