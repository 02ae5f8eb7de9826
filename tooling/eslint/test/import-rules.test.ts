// Each rule, on a small tree with one mistake planted in it.

import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { cruise } from "dependency-cruiser";
import { expect, onTestFinished, test } from "vitest";
import config from "../import-rules.js";

/** `files` are by their paths below `folder`'s source. Gives the names of the rules that they break. */
async function brokenRules(folder, files) {
  const baseDir = realpathSync(mkdtempSync(join(tmpdir(), "samebit-imports-")));
  onTestFinished(() => rmSync(baseDir, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    const path = join(baseDir, folder, "src", name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
  const { forbidden, options } = config;
  const { output } = await cruise([`${folder}/src`], {
    ...options,
    baseDir,
    validate: true,
    ruleSet: { forbidden },
  });
  return [...new Set(output.summary.violations.map(({ rule }) => rule.name))];
}

const value = (path) => `import { x } from "${path}"; export const y = x;`;
const type = (path) => `import type { X } from "${path}"; export type Y = X;`;

test.for([
  ["a cycle of values", "cycle", { "a.ts": value("./b.js"), "b.ts": value("./a.js") }],
  ["a cycle of types", "cycle", { "a.ts": type("./b.js"), "b.ts": type("./c.js"), "c.ts": type("./a.js") }],
  [
    "a value from a higher folder",
    "upward-import",
    { "graph/a.ts": value("../tensor/b.js"), "tensor/b.ts": "" },
  ],
  ["a type from a higher file", "upward-import", { "tuning/a.ts": type("../runtime.js"), "runtime.ts": "" }],
  ["a folder above a named file", "upward-import", { "host.ts": type("./graph/a.js"), "graph/a.ts": "" }],
  ["a folder with no place", "unplaced-folder", { "index.ts": value("./new/a.js"), "new/a.ts": "" }],
  ["a higher package", "upward-package", { "a.ts": type("@samebit/conformance") }],
  ["a backend, loaded late", "upward-package", { "a.ts": `await import("@samebit/webgpu");` }],
  [
    "another package's file",
    "outside-source",
    { "a.ts": value("../../kernel/src/b.js"), "../../kernel/src/b.ts": "" },
  ],
  ["a module of Node's", "node-in-browser", { "a.ts": value("node:fs") }],
])("%s breaks the rule %s", async ([, rule, files]) => {
  expect(await brokenRules("packages/core", files)).toEqual([rule]);
});

test("imports that point down break none", async () => {
  const files = {
    "index.ts": value("./tensor/a.js"),
    "tensor/a.ts": type("../graph/b.js") + value("@samebit/kernel/ir"),
    "graph/b.ts": value("../errors.js"),
    "errors.ts": "",
  };
  expect(await brokenRules("packages/core", files)).toEqual([]);
});

test("a package that the table lacks is reported", async () => {
  expect(await brokenRules("packages/new", { "a.ts": value("@samebit/core") })).toEqual(["unlisted-package"]);
});
