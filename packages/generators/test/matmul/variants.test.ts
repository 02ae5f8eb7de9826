// Every exact variant against the oracle. A GPU's variants run on the CPU plugin, which compiles quickly, and on
// the interpreter, which finds races; the drivers run their own variants and a GPU's defaults.

import { isLong } from "@samebit/drivers";
import { describe, expect, test } from "vitest";
import { denseView, matmulCandidates, matmulShapeClass, planMatmul } from "../../src/index.js";
import { special, TYPED } from "./cases.js";
import {
  candidatesFor,
  DISCRETE,
  exactOnes,
  expectExact,
  MASKING,
  MIN_SPEC,
  openRigs,
  posing,
} from "./rig.js";
import { problem, TRANSPOSES } from "./rig.js";

const [cpu, checking, ...drivers] = await openRigs("cpu", "checking", "native", "vulkan", "opencl", "webgpu");
const ROOMY = { maxWorkgroupInvocations: 1024, maxWorkgroupSize: [1024, 1024, 64], maxWorkgroupBytes: 49152 };
const asGpu = (rig, limits = ROOMY) => posing(rig, { ...DISCRETE, limits });

/** Each layout once where vectors fit, and once where they do not. */
const layouts = ({ m, n, k }) =>
  TRANSPOSES.flatMap((layout) => [
    problem({ m, n, k, ...layout }),
    problem({
      m: Math.max(m - 1, 1),
      n: n - 1,
      k: k - 1,
      a: { ...layout.a, offset: 1 },
      b: { ...layout.b, pad: 3 },
    }),
  ]);
const LARGE = [...layouts({ m: 136, n: 132, k: 532 }), ...layouts({ m: 1, n: 268, k: 1068 })];
const TINY = [...layouts({ m: 12, n: 20, k: 44 }), ...layouts({ m: 1, n: 20, k: 556 })];
const FEW_ROWS = layouts({ m: 4, n: 140, k: 532 });

/** Gives each candidate one in every `share` of the problems, by turns. */
async function expectAllExact(rig, problems, share = 1) {
  const turns = new Map();
  for (const given of problems) {
    for (const candidate of exactOnes(candidatesFor(rig, given))) {
      const turn = turns.get(candidate.name) ?? turns.size;
      turns.set(candidate.name, turn + 1);
      if (turn % share === 0) await expectExact(rig, given, candidate);
    }
  }
  return [...turns.keys()];
}

describe("a GPU's variants", () => {
  test("are exact past the edges of their tiles and of a chunk", async () => {
    const names = await expectAllExact(asGpu(cpu), LARGE, isLong ? 5 : 7);
    for (const part of ["naive", "tiled", "register", "gemv-staged", "gemv-direct", "double", "split"])
      expect(names.join()).toContain(part);
  });

  test("have no race, and touch nothing out of range or unwritten", async () => {
    await expectAllExact(asGpu(checking), TINY, 7);
  });

  test("keep special values out of the padding", async () => {
    await expectAllExact(asGpu(cpu), [special(), special({ m: 8, n: 8, k: 12 })]);
  });

  test("take every type", async () => {
    for (const given of TYPED) await expectExact(asGpu(checking), given);
  });

  test.each([MIN_SPEC, { maxWorkgroupInvocations: 24 }, { maxWorkgroupInvocations: 1 }])(
    "fit the limits %j",
    async (limits) => {
      const names = await expectAllExact(asGpu(cpu, { ...ROOMY, ...limits }), [LARGE[0], LARGE[10]]);
      expect(names.length).toBeGreaterThan(1);
    },
  );
});

describe.each([
  [4, 8],
  [4, 16],
  [8, 12],
  [16, 24],
])("a processor's variants with %i lanes and %i sums", (serialLanes, sumRegisters) => {
  const serial = (rig) =>
    posing(rig, {
      ...(serialLanes > 4 && MASKING),
      serialLanes,
      sumRegisters,
      limits: { maxVectorLanes: 16 },
    });

  test("are exact past the edges of their tiles and of a chunk", async () => {
    const names = await expectAllExact(serial(cpu), [...LARGE, ...FEW_ROWS, ...TYPED, special()], 3);
    for (const reads of ["packed", "staged", "blocks", "sweep", "dots"])
      expect(names.join()).toContain(reads);
  });

  test("cover every remainder of rows", async () => {
    for (let m = 2; m <= 15; m++) await expectExact(serial(checking), problem({ m, n: 19, k: 3 }));
  });

  test("widen narrow operands, with any number of rows and in either layout", async () => {
    const narrow = ["f16", "bf16", "i8"].flatMap((type, at) =>
      [3, 9].map((m) => problem({ type, m, n: 70, k: 521, ...TRANSPOSES[(at + m) % 4] })),
    );
    await expectAllExact(serial(cpu), narrow, 2);
  });

  test("touch nothing out of range or unwritten", async () => {
    await expectAllExact(serial(checking), TINY, 3);
  });
});

describe.each([false, true])("on a processor whose fma is emulated: %s", (emulatesFma) => {
  const rig = posing(cpu, { emulatesFma });

  test("a chunk of the largest i8 products is exact", async () => {
    for (const m of [1, 9]) {
      const given = problem({ type: "i8", m, n: 9, k: 1100 });
      for (const { data } of [given.a, given.b]) data.fill(-128).fill(127, 0, 1);
      await expectExact(rig, given);
    }
  });

  test("products of f16 are exact", async () => {
    await expectExact(rig, problem({ type: "f16", m: 9, n: 9, k: 600 }));
  });
});

test("a query meets a corpus of long streams, and of more chunks than are staged at once", async () => {
  const transposed = { transposed: true };
  for (const sizes of [
    { m: 1, n: 4500, k: 9 },
    { m: 2, n: 21, k: 4700 },
  ])
    expect((await expectExact(cpu, problem({ ...sizes, b: transposed }))).variant).toContain("dots");
});

describe.each(drivers)("$name", (rig) => {
  test("its own variants are exact", async () => {
    await expectAllExact(rig, [LARGE[0], LARGE[10]]);
  });

  test("what a large GPU would run is exact", async () => {
    const gpu = posing(rig, DISCRETE);
    const square = denseView("f32", [4096, 4096]);
    const [forSquares] = exactOnes(candidatesFor(gpu, { request: { a: square, b: square } }));
    expect(forSquares.name).toContain("128x128");
    await expectExact(gpu, LARGE[0], forSquares);
    for (const given of [LARGE[8], LARGE[10]])
      expect((await expectExact(gpu, given)).variant).toMatch(/gemv.*split/);
  });
});

describe("candidates", () => {
  const { target } = asGpu(checking);
  const requestOf = (m, n, k) => ({ a: denseView("f32", [m, k]), b: denseView("f32", [k, n]) });
  const listed = (request, forced) => matmulCandidates(matmulShapeClass(request), target, forced);
  const defaultFor = (...sizes) => exactOnes(listed(requestOf(...sizes)).candidates)[0];

  test("survive JSON, and have distinct names", () => {
    const { candidates } = listed(requestOf(512, 512, 4096));
    expect(JSON.parse(JSON.stringify(candidates))).toEqual(candidates);
    expect(new Set(candidates.map(({ name }) => name)).size).toBe(candidates.length);
  });

  test("suit the shape", () => {
    expect(defaultFor(4096, 4096, 4096).variant).toMatchObject({
      tile: [128, 128],
      block: [8, 8],
      splits: 1,
    });
    expect(defaultFor(64, 64, 100_000).variant.splits).toBeGreaterThan(8);
    expect(defaultFor(8, 8192, 8192).variant.tile[0]).toBeLessThanOrEqual(16);
    expect(defaultFor(8192, 8, 8192).variant.tile[1]).toBeLessThanOrEqual(16);
  });

  test.each([
    [1024, 1024, 1024],
    [1024, 700, 512],
    [16, 1760, 1760],
    [35, 8457, 4096],
    [8, 512, 500_000],
  ])("leave no compute unit idle at %ix%ix%i", (...sizes) => {
    const [{ grid }] = planMatmul(requestOf(...sizes), target).steps;
    expect(grid[0] * grid[1] * grid[2]).toBeGreaterThanOrEqual(DISCRETE.computeUnits);
  });

  test("a new size needs no new kernel", () => {
    const keys = [2100, 3000, 4092].map(
      (size) => planMatmul(requestOf(size, size + 4, size), target).steps[0].program.key,
    );
    expect(new Set(keys).size).toBe(1);
  });

  test.each([
    [{ kernel: "naive" }, /^naive-/],
    [{ kernel: "tiled" }, /^tiled-/],
    [{ kernel: "register", tile: "32x16" }, /^register-\w+-32x16x/],
    [{ block: "2x8" }, /-b2x8/],
    [{ tile: "256x128", block: "16x16" }, /-256x128x\d+-b16x16/],
    [{ doubleBuffer: true }, /-double/],
    [{ doubleBuffer: false }, /^(?!.*-double)/],
    [{ vectorLoads: false }, /^(?!.*-vec)/],
    [{ sharedVectorLoads: false }, /^(?!.*-shvec)/],
    [{ splitK: true, splits: 3 }, /-split3/],
    [{ splitK: false }, /^(?!.*-split)/],
    [{ gemv: true, gemvPadKb: 2 }, /^gemv-.*-pad2048/],
  ])("the switches %j narrow them, and change no bit", async (forced, name) => {
    const given = problem({ m: 12, n: 8, k: 1540 });
    const { candidates, ignored } = listed(given.request, forced);
    expect(ignored).toEqual([]);
    for (const candidate of exactOnes(candidates)) expect(candidate.name).toMatch(name);
    await expectExact(asGpu(cpu), given, candidates[0]);
    await expectExact(asGpu(checking), TINY[0], candidates[0]);
  });

  test("a switch that cannot be honoured is reported, and the others still act", () => {
    const { candidates, ignored } = listed(requestOf(64, 64, 64), {
      kernel: "tiled",
      tile: "64x64",
      splitK: true,
    });
    expect(ignored).toEqual([
      "SAMEBIT_GEMM_TILE=64x64 is ignored: it needs 4096 invocations, and the device allows 1024",
    ]);
    expect(candidates[0].name).toMatch(/^tiled-.*-split4/);
  });
});
