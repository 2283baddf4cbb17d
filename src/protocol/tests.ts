export const TEST_SUFFIX = ".deskhand.json";

/** What came of one test. `deskhand test --json` prints one to a line. */
export interface TestResult {
  file: string;
  /** `error` is for a test that could not be run at all. */
  status: "passed" | "failed" | "error";
  ms: number;
  /** Why it did not pass, on one line. */
  message?: string;
  /** The step that failed, and the line of the file that it begins on. Both count from 1. */
  step?: number;
  line?: number;
  /** Each step's verdict, with the evidence of the one that failed. */
  report: string;
  /** The files that were kept of a failure. */
  artefacts: { picture?: string; snapshot?: string; logs?: string };
}
