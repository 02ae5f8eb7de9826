// The whole kit and a short fuzz run on one backend. Each driver has a test file, and so a process, of its own.

import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as core from "@samebit/core";
import { cpu } from "@samebit/cpu-reference";
import { available } from "@samebit/drivers";
import { expect, onTestFinished, test } from "vitest";
import { fuzz } from "../src/fuzz/fuzz.js";
import { runConformance } from "../src/index.js";
import { Subject } from "../src/subject.js";

/** A composite operation has the bits of its parts, so it need not have a golden digest of its own. */
export const operationNames = [
  ...core.listOperations().flatMap(({ name, isComposite }) => (isComposite ? [] : name)),
  "launch",
];

/** All that a built-in backend may lack. Anything else that is unsupported has silently gone untested. */
const LACKS = /^the device (has no f64|has no matrix units|gives no times)$/;

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "samebit-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

export async function isPresent(plugin) {
  const [{ absent }] = await core.listDevices({ backends: [plugin] });
  return available(
    `${plugin.name} under the conformance kit`,
    !absent,
    `${absent?.reason}; ${absent?.remedy}`,
  );
}

export async function expectConforming(plugin, options = {}) {
  const report = await runConformance(plugin, options);
  const excused = ({ outcome, detail }) =>
    outcome === "passed" || (outcome === "unsupported" && LACKS.test(detail));
  expect(report.results.filter((result) => !excused(result))).toEqual([]);
  return report;
}

export async function fuzzAgainstInterpreter(plugin, kernels, environment = {}) {
  const subject = await Subject.open(plugin, { environment });
  const reference = await Subject.open(cpu({ checking: true }));
  onTestFinished(() => Promise.all([subject.close(), reference.close()]));
  return fuzz(subject, reference, { seed: 1, kernels });
}

export async function testBackend(plugin, { kernels, environment = {}, only }) {
  const present = await isPresent(plugin);

  test.runIf(present)(
    "it passes the kit, which runs every operation on it",
    { timeout: 900_000 },
    async () => {
      const table = join(scratchFolder(), "coverage.tsv");
      await expectConforming(plugin, { only, environment: { ...environment, SAMEBIT_COVERAGE: table } });
      const rows = readFileSync(table, "utf8")
        .split("\n")
        .map((row) => row.split("\t"));
      const covered = rows.filter(([, backend]) => backend === plugin.name).map(([operator]) => operator);
      // A launch is counted under its kernel's name.
      const wanted = operationNames.map((name) => (name === "launch" ? "stencil" : name));
      expect(wanted.filter((name) => !covered.includes(name))).toEqual([]);
    },
  );

  test.runIf(present)("random kernels give the interpreter's results", async () => {
    expect((await fuzzAgainstInterpreter(plugin, kernels, environment)).findings).toEqual([]);
  });
}
