import { relative } from "node:path";
import { XMLBuilder } from "fast-xml-parser";
import { TEST_SUFFIX, type TestResult } from "../protocol/tests.ts";

/** XML has no way to write these, escaped or not. */
const FORBIDDEN = /[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

function seconds(ms: number): string {
  return (ms / 1000).toFixed(3);
}

function testCase({ file, status, ms, message, line, report, artefacts }: TestResult, root: string): object {
  const path = relative(root, file);
  // Jenkins and GitLab show the files that are named in this way.
  const attached = Object.values(artefacts).map((each) => `[[ATTACHMENT|${relative(root, each)}]]`);
  return {
    "@name": path.slice(0, -TEST_SUFFIX.length),
    "@classname": "deskhand",
    "@file": path,
    "@line": line,
    "@time": seconds(ms),
    ...(status !== "passed" && {
      [status === "failed" ? "failure" : "error"]: { "@message": message, "#text": report },
    }),
    ...(attached.length > 0 && { "system-out": attached.join("\n") }),
  };
}

/** Paths in it start at `root`. */
export function junitOf(results: TestResult[], root: string): string {
  const totals = {
    "@name": "deskhand",
    "@tests": results.length,
    "@failures": results.filter(({ status }) => status === "failed").length,
    "@errors": results.filter(({ status }) => status === "error").length,
    "@time": seconds(results.reduce((sum, { ms }) => sum + ms, 0)),
  };
  const builder = new XMLBuilder({
    ignoreAttributes: false,
    attributeNamePrefix: "@",
    format: true,
    suppressBooleanAttributes: false,
  });
  const xml: string = builder.build({
    "?xml": { "@version": "1.0", "@encoding": "UTF-8" },
    testsuites: { ...totals, testsuite: { ...totals, testcase: results.map((each) => testCase(each, root)) } },
  });
  return xml.replace(FORBIDDEN, "\ufffd");
}
