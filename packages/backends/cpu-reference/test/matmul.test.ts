import { buildKernel } from "@samebit/kernel/internal";
import { widenF16 } from "@samebit/kernel/ir";
import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { SMALL_TILE, tileFor } from "../src/matmul/tiles.js";
import { deviceOn, launchOf, upload } from "./devices.js";
import { differences, multiply, operandsOf, oracle, problemOf, randomElements, TYPES } from "./products.js";

const device = await deviceOn();
const others = {
  "no workers": await deviceOn({ threads: 0, sharedMemory: false }),
  "one worker": await deviceOn({ threads: 1 }),
  "five workers": await deviceOn({ threads: 5 }),
  "emulated fma": await deviceOn({ fused: false }),
  "tall tiles": await deviceOn({ keepsLoadOrder: true }),
};
afterAll(() => Promise.all([device, ...Object.values(others)].map((each) => each.close())));

const TRANSPOSES = ["nn", "nt", "tn", "tt"];

async function check(problem, { operands = operandsOf(problem), on = { "two workers": device } } = {}) {
  const expected = oracle(problem, operands);
  for (const [name, each] of Object.entries(on)) {
    const wrong = differences(await multiply(each, problem, operands), expected);
    if (wrong > 0) expect.fail(`${wrong} elements differ with ${name}: ${JSON.stringify(problem)}`);
  }
}

describe("the product has the oracle's bits", () => {
  test.each(TRANSPOSES)("at every size from 1 to 17, %s", async (order) => {
    const sizes = Array.from({ length: 17 }, (_, at) => at + 1);
    for (const m of sizes)
      for (const n of sizes) for (const k of sizes) await check(problemOf("f32", [m, n, k], order));
  });

  test.each([126, 511, 512, 513, 20011])("with K = %i", async (k) => {
    for (const order of TRANSPOSES) {
      for (const [m, n] of [
        [1, 1],
        [1, 19],
        [19, 1],
        [3, 9],
        [9, 11],
      ])
        await check(problemOf("f32", [m, n, k], order));
    }
  });

  test.each(Object.keys(TYPES))("in %s, on every kernel", async (type) => {
    const on = { "two workers": device, "emulated fma": others["emulated fma"] };
    for (const order of [...TRANSPOSES, "ss"]) {
      for (const shape of [
        [1, 11, 515],
        [2, 9, 21],
        [10, 3, 21],
        [4, 9, 13],
        [9, 10, 521],
        [5, 9, 9, 3],
      ]) {
        await check(problemOf(type, shape, order), { on });
      }
    }
  });

  test.each(["f32", "f64", "f16", "i8"])("in %s, on every tile, whole and overhanging", async (type) => {
    const on = { "wide tiles": device, "tall tiles": others["tall tiles"] };
    const shapes = [
      [54, 36, 21],
      [53, 35, 18],
      [6, 23, 521],
    ];
    for (const keepsLoadOrder of [false, true]) {
      const tiles = shapes.map(([m, n]) => tileFor(type, m, n, { fusedMultiplyAdd: true, keepsLoadOrder }));
      expect(tiles).not.toContain(SMALL_TILE);
    }
    for (const order of [...TRANSPOSES, "ss"])
      for (const shape of shapes) await check(problemOf(type, shape, order), { on });
  });

  test.each([
    ["several blocks each way", "f32", [513, 270, 37], "nn"],
    ["several blocks and chunks", "f32", [70, 131, 1030], "tt"],
    ["an axpy of several blocks", "f32", [1, 9001, 520], "nn"],
    ["a query over a corpus", "f32", [1, 9001, 384], "nt"],
    ["columns longer than a segment", "f32", [401, 2, 4700], "nn"],
    ["many small batches", "f32", [5, 6, 7, 5000], "nt"],
    ["many small batches of few rows", "f32", [4, 23, 3, 3000], "nn"],
    ["a split axpy", "f32", [2, 300, 5000], "nn"],
    ["a split dot product", "f64", [1, 1, 70001], "nn"],
    ["a split Gram matrix", "f16", [33, 35, 4096], "tn"],
    ["a split with few columns", "f32", [300, 3, 5000], "tn"],
  ])("with any number of threads: %s", async (_, type, shape, order) => {
    await check(problemOf(type, shape, order), { on: { "two workers": device, ...others } });
  });

  test("when a split needs several passes", async () => {
    // With strides of zero, all of C is one dot product.
    const [one, wide] = [
      [1, 1],
      [128, 128],
    ].map(([m, n]) => ({
      ...problemOf("f32", [m, n, 512 * 257 + 3]),
      a: { offset: 0, batchStride: 0, rowStride: 0, columnStride: 1 },
      b: { offset: 0, batchStride: 0, rowStride: 1, columnStride: 0 },
    }));
    const operands = operandsOf(one);
    expect([...new Set(await multiply(device, wide, operands))]).toEqual([...oracle(one, operands)]);
  });

  test("with any strides, offsets and batches", async () => {
    const size = (max) => fc.integer({ min: 1, max });
    const stride = fc.oneof(fc.constant(1), fc.nat(40));
    const layout = fc.record({
      offset: fc.nat(5),
      batchStride: stride,
      rowStride: stride,
      columnStride: stride,
    });
    const type = fc.constantFrom("f32", "bf16", "i8");
    const problem = fc.record({
      type,
      batches: size(3),
      m: size(20),
      n: size(40),
      k: size(40),
      a: layout,
      b: layout,
    });
    await fc.assert(
      fc.asyncProperty(problem, (each) => check(each)),
      { seed: 1, numRuns: 300 },
    );
  });

  test("when batches share B", async () => {
    for (const m of [1, 3, 6]) {
      const problem = problemOf("f32", [m, 10, 30, 4]);
      await check({ ...problem, b: { ...problem.b, batchStride: 0 } });
    }
  });

  test("on zeros, subnormals, infinities and NaN", async () => {
    const rare = [0, -0, 1e-45, -1e-30, 1e-30, 3e38, Infinity, -Infinity, NaN, 1, -1];
    const pick = (values) => values.map((value) => rare[Math.floor(Math.abs(value) * 1000) % rare.length]);
    for (const order of TRANSPOSES) {
      for (const shape of [
        [30, 30, 1],
        [30, 30, 2],
        [1, 200, 2],
        [200, 2, 1],
      ]) {
        const problem = problemOf("f32", shape, order);
        await check(problem, {
          operands: operandsOf(problem).map(pick),
          on: { "two workers": device, ...others },
        });
      }
    }
  });
});

test("every f16 is widened exactly", async () => {
  const all = Uint16Array.from({ length: 65536 }, (_, bits) => bits);
  const product = await multiply(device, problemOf("f16", [1, 65536, 1]), [Uint16Array.of(0x3c00), all]);
  expect(
    differences(
      product,
      Float32Array.from(all, (bits) => widenF16(bits) + 0),
    ),
  ).toBe(0);
});

test("these checks would catch a wrong order or a split fma", async () => {
  const problem = problemOf("f32", [9, 11, 1100]);
  const operands = operandsOf(problem);
  const product = await multiply(device, problem, operands);
  const split = (a, b, sum) => Math.fround(Math.fround(a * b) + sum);
  expect(differences(product, oracle(problem, operands))).toBe(0);
  for (const mistake of [{ chunk: Infinity }, { chunk: 256 }, { chunk: 511 }, { fma: split }]) {
    expect(differences(product, oracle(problem, operands, mistake))).toBeGreaterThan(product.length / 4);
  }
});

test.each([[[3, 10, 20, 2]], [[301, 203, 600]]])(
  "an epilogue runs once over each element of %j",
  async (shape) => {
    const problem = problemOf("f32", shape);
    const kernel = buildKernel({ name: "bias", workgroupSize: 1 }, (k) => {
      const [c, bias, n] = [k.output("c", "f32"), k.input("bias", "f32"), k.scalar("n", "u32")];
      const start = k.workgroupId.x.mul(8);
      k.for({ start, end: start.add(8).min(n) }, (column) => {
        const at = k.workgroupId.y.mul(n).add(column);
        c.store(at, c.load(at).add(bias.load(column)));
      });
    });
    const epilogue = { pipeline: await device.compile(kernel, { math: "strict" }), columnsPerWorkgroup: 8 };
    const [operands, bias] = [operandsOf(problem), randomElements("f32", problem.n, 5)];
    const expected = (await multiply(device, problem, operands)).map((sum, at) => sum + bias[at % problem.n]);
    const fused = await multiply(device, problem, operands, {
      epilogue,
      extra: [bias],
      scalars: [problem.n],
    });
    expect(differences(fused, expected)).toBe(0);
  },
);

test("a chunk of the largest i8 products is exact", async () => {
  const problem = problemOf("i8", [5, 9, 1537]);
  await check(problem, {
    operands: operandsOf(problem).map((all) => all.map((_, at) => (at % 1537 === 1 ? 127 : -128))),
  });
});

describe("an operand whose panels are kept", () => {
  const fill = buildKernel({ name: "fill", workgroupSize: 1 }, (k) => k.output("x", "f32").store(0, 5));

  async function resident(problem) {
    const operands = operandsOf(problem);
    const c = new TYPES[problem.type].Sums(problem.m * problem.n);
    const buffers = [...operands, c].map((array) => upload(device, array));
    const launch = launchOf(await device.registered[0].compile(problem), buffers);
    const repeat = async (before = []) => {
      const expected = oracle(problem, operands);
      for (let round = 0; round < 4; round++) {
        device.write(buffers[2].buffer, 0, new Uint8Array(c.byteLength));
        await device.submit([...(round === 0 ? before : []), launch]);
        await device.read(buffers[2].buffer, 0, new Uint8Array(c.buffer));
        expect(differences(c, expected)).toBe(0);
      }
    };
    await repeat();
    return { operands, buffers, launch, repeat };
  }

  test.each([
    ["f32", [7, 301, 1030], "nn"],
    ["f32", [75, 500, 520], "nt"],
    ["f32", [301, 7, 1030], "nn"],
    ["f32", [9, 10, 20011], "nt"],
    ["f64", [5, 37, 513], "ss"],
    ["bf16", [300, 9, 70], "tn"],
    ["i8", [6, 300, 600], "nt"],
  ])("gives the same bits: %s %j %s", async (type, shape, order) => {
    await resident(problemOf(type, shape, order));
  });

  test("is packed only once", async () => {
    const { buffers, launch } = await resident(problemOf("f32", [8, 300, 100]));
    // Through another handle to the same memory, the device cannot know that B changed.
    device.write({ ...buffers[1].buffer }, 0, new Uint8Array(buffers[1].sizeBytes));
    await device.submit([launch]);
    const c = new Float32Array(4);
    await device.read(buffers[2].buffer, 0, new Uint8Array(c.buffer));
    expect(c).not.toContain(0);
  });

  test("is packed again after the host, a kernel or a product writes it", async () => {
    const { operands, buffers, launch, repeat } = await resident(problemOf("f32", [8, 300, 100]));
    operands[1][0] = 3;
    device.write(buffers[1].buffer, 0, new Uint8Array(Float32Array.of(3).buffer));
    await repeat();

    operands[1][0] = 5;
    await repeat([launch, launchOf(await device.compile(fill, { math: "strict" }), [buffers[1]])]);

    operands[1][0] = 6;
    const factors = [2, 3].map((value) => upload(device, Float32Array.of(value)));
    await repeat([
      launchOf(await device.registered[0].compile(problemOf("f32", [1, 1, 1])), [...factors, buffers[1]]),
    ]);
  });
});
