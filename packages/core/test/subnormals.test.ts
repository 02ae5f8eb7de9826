// With no option set, values that pass through the subnormal range give one digest on every backend.

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import * as s from "../src/index.js";
import { compiled, drivers, generated } from "./backends.js";
import { generator, upload, valuesOf } from "./element-values.js";

const SIDE = 36;
const LEAST_NORMAL = 2 ** -126;
const parameters = { x: { input: "f32" }, w: { input: "f32" }, y: { output: "f32" } };

const rowDots = s.defineKernel({ name: "rowDots", workgroupSize: SIDE, parameters }, (k, { x, w, y }) => {
  const [column, first] = [k.localId.x, k.workgroupId.x.mul(SIDE)];
  const row = k.shared("row", "f32", SIDE);
  row.store(column, x.load(first.add(column)));
  k.barrier();
  const sum = k.variable(k.f32(0));
  k.for(SIDE, (at) => sum.set(row.load(at).fma(w.load(column.mul(SIDE).add(at)), sum.get())));
  y.store(first.add(column), sum.get());
});

const blend = s.defineKernel({ name: "blend", workgroupSize: SIDE, parameters }, (k, { x, w, y }) => {
  const [a, b] = [x.load(k.globalId.x), w.load(k.globalId.x)];
  y.store(k.globalId.x, a.lt(b).select(a.mul(b).sub(a), a.max(b.neg()).div(3).add(b)));
});

const launching = (kernel) => (x, w) => {
  const y = s.zeros(x.runtime, x.shape);
  s.launch(kernel, { x, w, y }, { workgroups: SIDE });
  return y;
};

const spread = (line) => s.broadcastTo(line, [SIDE, SIDE]);
const firstRow = (x) => s.reshape(s.slice(x, { end: 1 }), [SIDE]);

const STEPS = {
  product: (a, b) => s.matmul(a, b),
  scaledProduct: (a, b) => s.matmul(a, b, { transposeB: true, alpha: 2 ** -9, c: b }),
  vectorProduct: (a, b) => spread(s.matmul(firstRow(a), b)),
  bf16Product: (a, b) => s.matmul(s.cast(a, "bf16"), s.cast(b, "bf16"), { outputType: "f32" }),
  rowSums: (a) => spread(s.sum(a, { axis: 1 })),
  columnMeans: (a) => spread(s.mean(a, { axis: 0 })),
  layerNorm: (a, b) => s.layerNorm(a, { weight: firstRow(b), bias: firstRow(a), epsilon: 0 }),
  rmsNorm: (a) => s.rmsNorm(a, { epsilon: 2 ** -130 }),
  softmax: (a) => s.softmax(s.multiply(a, 2 ** 70)),
  logSoftmax: (a) => s.logSoftmax(a),
  rowDots: launching(rowDots),
  blend: launching(blend),
};

/** Around 2^exponent, with some zeros. */
function draw(runtime, exponent, seed) {
  const random = generator(seed);
  const value = () => (random() < 0.1 ? 0 : (random() - 0.5) * 2 ** (exponent + Math.floor(random() * 6)));
  return upload(runtime, "f32", Array.from({ length: SIDE * SIDE }, value), [SIDE, SIDE]);
}

const programs = fc.record({
  exponents: fc.array(fc.constantFrom(-140, -130, -126, -70, -66, -62, -40, 0), {
    minLength: 3,
    maxLength: 3,
  }),
  seed: fc.nat(),
  steps: fc.array(fc.tuple(fc.constantFrom(...Object.keys(STEPS)), fc.nat(), fc.nat()), {
    minLength: 4,
    maxLength: 4,
  }),
});

/** Each step's digest, and whether its result holds a subnormal. */
function run(runtime, { exponents, seed, steps }) {
  return runtime.scope(async () => {
    const live = exponents.map((exponent, at) => draw(runtime, exponent, seed + at));
    const results = [];
    for (const [name, left, right] of steps) {
      const result = STEPS[name](live[left % live.length], live[right % live.length]);
      // The next steps take a dense copy, which bounds the kernels that a driver compiles.
      const isTiny = (await result.read()).some((value) => value !== 0 && Math.abs(value) < LEAST_NORMAL);
      results.push({ name, isTiny, digest: await s.digest(result) });
      live.push(await result.to(runtime));
    }
    return results;
  });
}

/** The logarithm of a Gaussian kernel density, whose terms are mostly subnormal or zero. */
function logDensities(runtime, options) {
  const [x, y] = [1, 2].map((seed) => s.randomNormal(runtime, [200, 64], { seed }));
  const differences = s.subtract(s.reshape(x, [200, 1, 64]), y);
  const distances = s.sum(s.square(differences), { axis: 2 });
  return s.log(s.sum(s.exp(s.negative(distances)), { axis: 1, ...options }));
}

const tinyProduct = (runtime, options) => s.matmul(draw(runtime, -70, 1), draw(runtime, -70, 2), options);

describe.each([...generated, ...drivers])("$name", async (backend) => {
  const [reference, runtime] = [await compiled.open(), await backend.open()];
  const flushes = !runtime.device.arithmetic.subnormals;

  test("random programs and users' kernels have the CPU's digests", async () => {
    const reached = new Set();
    const property = fc.asyncProperty(programs, async (program) => {
      const expected = await run(reference, program);
      expect(await run(runtime, program)).toEqual(expected);
      for (const { name, isTiny } of expected) if (isTiny) reached.add(name);
    });
    await fc.assert(property, { seed: 12, numRuns: 80, endOnFailure: true });
    // The results of these two are never that small, though their intermediates are.
    expect(Object.keys(STEPS).filter((name) => !reached.has(name))).toEqual(["rmsNorm", "logSoftmax"]);
  });

  test("a kernel density has the CPU's digest", async () => {
    expect(await s.digest(logDensities(runtime))).toBe(await s.digest(logDensities(reference)));
  });

  test.runIf(flushes)('`subnormals: "device"` and fast-math flush, and launch no scan', async () => {
    const expected = await valuesOf(tinyProduct(reference));
    expect(expected).not.toContain(0);
    const relaxed = [
      [await backend.open({ subnormals: "device" }), {}],
      [await backend.open(), { grants: { "fast-math": "test" } }],
    ];
    for (const [other, options] of relaxed) {
      expect(new Set((await valuesOf(tinyProduct(other, options))).map(Math.abs))).toEqual(new Set([0]));
      expect(other.statistics().launchesIssued).toBe(1);
      // A chain has only the grants that all its members have.
      other.policy.restrict("line-chain");
      expect(await s.digest(logDensities(other, options))).not.toBe(await s.digest(logDensities(reference)));
    }
  });

  test.runIf(flushes)("an operand is scanned once, and again after a write", async () => {
    const [x, w] = [draw(runtime, 0, 1), draw(runtime, 0, 2)];
    async function launchesOf(compute) {
      const before = runtime.statistics().launchesIssued;
      await compute().read();
      return runtime.statistics().launchesIssued - before;
    }
    expect(await launchesOf(() => s.matmul(x, w))).toBe(4);
    expect(await launchesOf(() => s.matmul(x, w))).toBe(2);
    s.writeRows(w, draw(runtime, -140, 3));
    const expected = s.matmul(draw(reference, 0, 1), draw(reference, -140, 3));
    expect(await s.digest(s.matmul(x, w))).toBe(await s.digest(expected));
  });

  test.runIf(flushes)("a long epilogue leaves the repair its bindings", async () => {
    const chain = (owner) =>
      owner.scope(() =>
        [3, 4, 5, 6].reduce((y, seed) => s.add(y, draw(owner, -135, seed)), tinyProduct(owner)),
      );
    const small = await backend.open({ environment: { SAMEBIT_MIN_SPEC: "1" } });
    expect(await s.digest(chain(small))).toBe(await s.digest(chain(reference)));
  });
});
