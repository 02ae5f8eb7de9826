// Failures that only the device can find: they come when a result is read, or when the runtime closes.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { digest } from "@samebit/core";
import { expect, test } from "vitest";
import { expectRefusal, folder, inProcess, read, samebit, write } from "./cli.js";
import { faultyPlugin } from "./plugins.js";

const picking = (option = "") =>
  write(
    "job.yaml",
    `version: 1
sweep: { last: [2, 7] }
inputs:
  x: { values: [10, 20, 30] }
  first: { values: [0], dtype: i32 }
  picks: { values: [0, $last], dtype: i32 }
steps:
  - { name: sound, op: gather, args: [x, first] }
  - { name: picked, op: gather, args: [x, picks]${option} }
  - { name: total, op: add, args: [picked, sound] }
outputs:
  total: total-\${last}.csv
`,
  );

test("an index out of range is the workload's mistake, named by its step and case", async () => {
  const message = /job.yaml: line 9, column 5: picked: .*7.*3.*\(with last=7\)/;
  expectRefusal(await samebit(`run ${picking()} --device cpu`), message);
  expect(existsSync(join(folder, "total-7.csv"))).toBe(false);
  expect(await inProcess("verify job.yaml --device cpu --save job.json")).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(message),
  });
});

test.each([
  ["zero", "20\n10\n"],
  ["clamp", "20\n40\n"],
])("outOfRange: %s", async (mode, expected) => {
  expect((await inProcess(`run ${picking(`, outOfRange: ${mode}`)} --device cpu`)).status).toBe(0);
  expect(read("total-7.csv")).toBe(expected);
});

const solving = (corner) => [
  "--text",
  `version: 1
inputs: { both: { values: [[2, 0, 6], [0, ${corner}, 8]] } }
steps:
  - { name: parts, op: split, args: [both, [2], 1] }
  - { name: sign, op: slogdet, args: [parts.0] }
  - { name: x, op: solve, args: [parts.0, parts.1] }
  - { name: rows, op: split, args: [x, 2] }`,
  "--device",
  "cpu",
];

test("a solver's step runs, and a list of results is the output", async () => {
  const { stdout } = await inProcess(["run", ...solving(4), "--json"]);
  const digests = [3, 2].map((value) =>
    digest({ dtype: "f32", shape: [1, 1], data: Float32Array.of(value) }),
  );
  expect(JSON.parse(stdout).runs[0].cases[0].values).toMatchObject([
    { name: "rows.0", call: "split(x, 2)", digest: await digests[0] },
    { name: "rows.1", digest: await digests[1] },
  ]);
  expectRefusal(await inProcess(["run", ...solving(4), "--out", "x.npy"]), /one output, .* rows.0, rows.1/);
});

test("a singular matrix, and a check that fails, are named by their steps", async () => {
  expectRefusal(
    await inProcess(["run", ...solving(0)]),
    /line 6, column 5: x: solve: the matrix a is singular/,
  );
  const text = `{ version: 1, inputs: { x: { values: [0, 1], dtype: bool } }, steps: [{ name: y, op: failIf, args: [x, x, too large] }] }`;
  expectRefusal(
    await inProcess(["run", "--text", text, "--device", "cpu"]),
    /line 1, .*: y: failIf: too large, at \[1\]/,
  );
});

const stuck = faultyPlugin(
  "stuck",
  '(device) => ({ close: () => device.close().then(() => Promise.reject(new Error("it is stuck"))) })',
);
write("a.csv", "1,2,3\n4,5,6\n");

test.each([
  ["softmax a.csv", /stuck:0.*it is stuck/, 3],
  ["run --text {version: 1, steps: [{name: y, op: eye, args: [2]}]}", /stuck:0.*it is stuck/, 3],
  ["bench 8 --repeat 1", /stuck:0.*it is stuck/, 3],
  ["matmul a.csv a.csv", /a.csv is f64\[2,3\].*matmul/, 1],
])("a close that rejects is one message, and hides no earlier one: %s", async (command, message, status) => {
  const args = command.split(/(?<![:,]) /);
  expectRefusal(await samebit([...args, "--plugin", stuck, "--device", "stuck"]), message, status);
});
