// The innermost loops of the native backend's products, under both instruction sets, as its compiler lists them.

import { describe, expect, test } from "vitest";
import { compileKernel, compilerCapabilities } from "../../../backends/cpu-native/dist/x64/compile.js";
import { denseView, planMatmul } from "../../src/index.js";
import { openRigs, posing, problem } from "./rig.js";

const [cpu] = await openRigs("cpu");

/** The instructions of each loop that has none inside it. */
const innermostLoops = (listing) =>
  [...listing.matchAll(/^(L\w+):\n((?: {2}.*\n)*?) {2}j\w+ \1$/gm)].map(([, , body]) =>
    body.trim().split(/\n */),
  );

const isSpill = (line) => /^v?mov.*\[rbp\+\w+\]/.test(line);

test.each([
  ["avx2-vnni", 12],
  ["avx512-vnni", 24],
])("under %s, a product of bytes is one instruction for each of %i sums, all in registers", (set, sums) => {
  const { target } = posing(cpu, { ...compilerCapabilities(set), sumRegisters: undefined });
  const request = { a: denseView("u8", [200, 600]), b: denseView("i8", [600, 200]) };
  const { program } = planMatmul(request, target).steps.at(-1);
  const dots = (loop) => loop.filter((line) => line.includes("vpdpbusd")).length;
  const loops = innermostLoops(compileKernel(program.build(), set).listing()).filter(dots);
  expect(Math.max(...loops.map(dots)) % sums).toBe(0);
  expect(loops.flat().filter((line) => isSpill(line) || /^vmovups .mm\d+, .mm\d+$/.test(line))).toEqual([]);
});

describe.each([
  ["avx2", 12],
  ["avx512", 24],
])("%s", (set, sums) => {
  const { target } = posing(cpu, { ...compilerCapabilities(set), sumRegisters: undefined });

  test.each([
    ["packed panels", { m: 200, n: 200, k: 600 }],
    ["f64", { type: "f64", m: 200, n: 200, k: 600 }],
    ["f16", { type: "f16", m: 200, n: 200, k: 600 }],
    ["i8", { type: "i8", m: 200, n: 200, k: 600 }],
    ["attention's scores", { batch: [3], m: 64, n: 64, k: 32, b: { transposed: true } }],
  ])("keeps a block's sums and pointers in registers: %s", (_, sizes) => {
    const { program } = planMatmul(problem(sizes).request, target).steps.at(-1);
    const multiplies = (loop) => loop.filter((line) => line.startsWith("vfmadd")).length;
    const loops = innermostLoops(compileKernel(program.build(), set).listing()).filter(multiplies);
    expect(Math.max(...loops.map(multiplies)) % sums).toBe(0);
    expect(loops.flat().filter(isSpill)).toEqual([]);
  });
});
