import { cpu } from "@samebit/cpu-reference";
import { expect, test } from "vitest";
import { digests } from "../src/golden/digests.js";
import { expectConforming, operationNames, testBackend } from "./kit.js";

await testBackend(cpu(), { kernels: 200 });

test("the interpreter passes every check, so none has a race or reads unwritten memory", async () => {
  const report = await expectConforming(cpu({ checking: true }));
  expect(report).toMatchObject({ conforms: true, notes: [], counts: { failed: 0, unsupported: 0 } });
  expect(JSON.parse(JSON.stringify(report))).toEqual(report);
  const golden = report.results.map(({ name }) => name).filter((name) => name.startsWith("golden/"));
  expect(golden).toEqual(Object.keys(digests).map((name) => `golden/${name}`));
});

test("every primitive operation has a golden digest", () => {
  const held = new Set(Object.keys(digests).map((name) => name.split(" ")[0]));
  expect(operationNames.filter((name) => !held.has(name))).toEqual([]);
});
