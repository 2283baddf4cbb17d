import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { reference } from "../../scripts/reference.ts";

const root = join(import.meta.dirname, "../..");

test("docs/tools.md is what the verb definitions give", () => {
  expect(readFileSync(join(root, "docs/tools.md"), "utf8")).toBe(reference());
});

test("every link between the manual's pages leads somewhere", () => {
  const pages = ["README.md", ...readdirSync(join(root, "docs")).map((name) => `docs/${name}`)].filter((page) =>
    page.endsWith(".md"),
  );
  const broken = pages.flatMap((page) =>
    [...readFileSync(join(root, page), "utf8").matchAll(/\]\((?!https?:|#)([^)#]+)/g)]
      .map(([, link]) => join(root, dirname(page), link))
      .filter((path) => !readdirSync(dirname(path)).includes(path.split("/").at(-1) ?? "")),
  );
  expect(broken).toEqual([]);
});
