import { cpu } from "@samebit/cpu-reference";
import { expect, test } from "vitest";
import { goldenAreas } from "../src/golden/areas.js";
import { expectConforming, operationNames, testBackend } from "./kit.js";

const goldenNames = Object.values(goldenAreas).flatMap(({ digests }) => Object.keys(digests));

await testBackend(cpu(), { kernels: 200 });

test("the interpreter passes every check, so none has a race or reads unwritten memory", async () => {
  const report = await expectConforming(cpu({ checking: true }));
  expect(report).toMatchObject({ conforms: true, notes: [], counts: { failed: 0, unsupported: 0 } });
  expect(JSON.parse(JSON.stringify(report))).toEqual(report);
  const golden = report.results.map(({ name }) => name).filter((name) => name.startsWith("golden/"));
  expect(golden).toEqual(goldenNames.map((name) => `golden/${name}`));
});

test("every primitive operation has a golden digest", () => {
  const held = new Set(goldenNames.map((name) => name.split(" ")[0]));
  expect(operationNames.filter((name) => !held.has(name))).toEqual([]);
});
