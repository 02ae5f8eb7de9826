// Commands that would lose a file, or give a right result that the user did not mean.

import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { writeMatrix } from "@samebit/matrix-files";
import { expect, test } from "vitest";
import { expectRefusal, folder, inProcess, write } from "./cli.js";

const at = (name) => join(folder, name);
const square = (data) => ({ dtype: "i32", shape: [2, 2], data: Int32Array.from(data) });
const workload = (rest) =>
  `version: 1\ninputs:\n  x: { values: [1, 2], dtype: f32 }\nsteps:\n  - { name: y, op: exp, args: [x] }\n${rest}`;

for (const name of ["a.npy", "a.safetensors#w"]) await writeMatrix(at(name), square([1, 2, 3, 4]));
write("job.yaml", workload(""));
write("saved.json", "{}");
symlinkSync("a.npy", at("link.npy"));
symlinkSync("job.yaml", at("link.json"));
symlinkSync(".", at("here"));

test.each([
  ["matmul a.npy a.npy --out link.npy", "a.npy"],
  ["matmul here/a.npy here/a.npy --out a.npy", "a.npy"],
  ["matmul a.safetensors a.npy --out a.safetensors#w", "a.safetensors"],
  ["verify job.yaml --save link.json", "job.yaml"],
])("%s is refused, and leaves its input", async (args, input) => {
  const before = readFileSync(at(input));
  expectRefusal(await inProcess(`${args} --device cpu`), /also an input|would replace/);
  expect(readFileSync(at(input))).toEqual(before);
});

test.each([
  ["outputs: { x: r.safetensors#x, y: r.safetensors#y }", "--check", /would replace the output x/],
  ["outputs: { x: r.npy, y: here/r.npy }", "--check", /would replace the output x/],
  ["sweep: { n: [1, 2] }", "--out r.npy", /--out takes one case/],
])("outputs that share a file are refused before any work: %s", async (rest, flags, message) => {
  expectRefusal(await inProcess(`run ${write("shared.yaml", workload(rest))} ${flags}`), message);
});

test("a manifest is not saved when a named device did not run", async () => {
  const { status, stderr } = await inProcess("verify job.yaml --device cpu --device cpu:9 --save saved.json");
  expect([status, readFileSync(at("saved.json"), "utf8")]).toEqual([4, "{}"]);
  expect(stderr).toMatch(/saved.json was not written, since a device did not run/);
});

test("a product that may wrap, and a softmax of one value, get a notice", async () => {
  await writeMatrix(at("large.npy"), square([100_000, 2, 3, 4]));
  const noticeOf = async (args) => (await inProcess(`${args} --device cpu`)).stderr;
  write("column.txt", "1\n2\n3\n");
  expect(await noticeOf("matmul large.npy large.npy")).toMatch(/may overflow i32/);
  expect(await noticeOf("matmul large.npy a.npy")).toBe("");
  expect(await noticeOf("softmax column.txt")).toMatch(/every result is 1; --axis/);
  expect(await noticeOf("softmax column.txt --axis 0")).toBe("");
});
