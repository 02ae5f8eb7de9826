import { createRuntime, digest, matmul } from "@samebit/core";
import { native } from "@samebit/cpu-native";
import { cpu } from "@samebit/cpu-reference";
import { isLong } from "@samebit/drivers";
import { afterAll, describe, expect, test } from "vitest";
import { loadModel } from "../dist/index.js";
import { cosTurns, sinTurns } from "../dist/operators/layers/turns.js";
import { float, host, model, node } from "./build.js";
import { countOf, dice, ints, reals, scalar } from "./dice.js";
import { CASES, digestOf, RANDOM_CASES } from "./layer-cases.js";
import { runSingle, single } from "./single-node.js";
import digests from "./layer-digests.json" with { type: "json" };
import { runPeer } from "./peer.js";

const runtime = await createRuntime({ backends: [native(), cpu()] });
afterAll(() => runtime.close());

const run = (operator, given) => runSingle(runtime, operator, given);
const seeds = (operator) => [...Array((isLong ? 100 : 2) * (operator === "Resize" ? 10 : 1)).keys()];
const largest = (values) => values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);

/** `share` is of the largest element, or of 1. */
function expectNear(found, wanted, share, label) {
  expect(found.shape, label).toEqual(wanted.shape);
  const values = Array.from(wanted.data, Number);
  const error = largest(values.map((value, at) => value - found.data[at]));
  expect(error, label).toBeLessThanOrEqual(share * Math.max(largest(values), 1));
}

describe.each(Object.entries(CASES))("%s", (operator, make) => {
  test("agrees with onnxruntime", async () => {
    for (const seed of seeds(operator)) {
      const given = make(dice(seed));
      const { bytes, feeds } = single(operator, given);
      const wanted = await runPeer(bytes, feeds);
      // onnxruntime's own transforms lose digits at lengths that are not powers of two.
      const share = operator.endsWith("FT") ? 2e-4 : 4e-6;
      for (const [at, found] of (await run(operator, given)).entries())
        expectNear(found, wanted[`y${at}`], share, `seed ${seed}, output ${at}`);
    }
  });
});

test.each(Object.keys({ ...CASES, ...RANDOM_CASES }))("%s keeps its bits", async (operator) => {
  expect(await digestOf(runtime, operator)).toBe(digests[operator]);
});

/** The inputs whose first axis is the batch. */
const BATCHED = {
  ...{
    Conv: [0],
    ConvTranspose: [0],
    DeformConv: [0, 2, 4],
    AveragePool: [0],
    LpPool: [0],
    Col2Im: [0],
    Det: [0],
  },
  ...{ GlobalAveragePool: [0], InstanceNormalization: [0], GroupNormalization: [0], LRN: [0], Upsample: [0] },
  ...{ GridSample: [0, 1], DFT: [0], STFT: [0] },
};

function withRows(given, places, start, end) {
  const inputs = given.inputs.map((input, at) => {
    if (!input || !places.includes(at)) return input;
    const size = countOf(input.shape.slice(1));
    return {
      ...input,
      shape: input.shape.with(0, end - start),
      data: input.data.slice(start * size, end * size),
    };
  });
  return { ...given, inputs };
}

test.each(Object.entries(BATCHED))(
  "%s gives a row the same bits alone, and takes no rows",
  async (operator, places) => {
    for (const seed of seeds(operator).slice(0, isLong ? 20 : 1)) {
      const given = CASES[operator](dice(seed));
      const [[both], [alone], [none]] = await Promise.all(
        [
          [0, 2],
          [1, 2],
          [0, 0],
        ].map((rows) => run(operator, withRows(given, places, ...rows))),
      );
      expect(alone.data).toEqual(both.data.slice(alone.data.length));
      expect(none.shape).toEqual(both.shape.with(0, 0));
    }
  },
);

describe.runIf(isLong).each([
  ["f64", 11, 1e-5],
  ["f16", 10, 1e-2],
  ["bf16", 16, 5e-2],
])("in %s", (type, to, share) => {
  // These have float inputs that are f32 whatever the others are.
  const others = /Window|Mel|NonMax|Resize/;
  test.each(Object.keys(CASES).filter((name) => !others.test(name)))("%s is near f32", async (operator) => {
    for (const seed of [0, 1, 2, 3]) {
      const given = CASES[operator](dice(seed));
      if (given.inputs[0].type !== "f32") continue;
      // Eighths are exact in every type.
      const inputs = given.inputs.map((x) =>
        x?.type === "f32" ? { ...x, data: x.data.map((value) => Math.round(value * 8) / 8) } : x,
      );
      const [wanted] = await run(operator, { ...given, inputs });
      const [found] = await run(operator, { ...given, inputs, to });
      expect(found.dtype).toBe(type);
      expectNear(found, wanted, share, `seed ${seed}`);
    }
  });
});

test("a 3-D convolution is the product with its patches", async () => {
  const roll = dice(1);
  // The window covers the image, so the image is its one patch. The sum is longer than a chunk.
  const [x, weights] = [roll.floats([1, 30, 3, 3, 3]), roll.floats([5, 30, 3, 3, 3])];
  const [found] = await run("Conv", { inputs: [x, weights] });
  const wanted = matmul(runtime.tensor(weights.data, [5, 810]), runtime.tensor(x.data));
  expect(found.data).toEqual(await wanted.read());
});

async function launchesFor(loaded, x, outputs) {
  const runOnce = async () => (await loaded.run({ x }, { outputs }))[outputs[0]].read();
  await runOnce();
  const before = runtime.statistics().launchesIssued;
  await runOnce();
  return runtime.statistics().launchesIssued - before;
}

test.each([
  ["zeros", [0, 0, 0, 1, 0, 0, 2, 3], undefined, true],
  ["zeros in three dimensions", [0, 0, 2, 0, 1, 0, 0, 1, 2, 0], 0, true],
  ["−0", [0, 0, 1, 1, 0, 0, 1, 1], -0, false],
  ["another value", [0, 0, 1, 1, 0, 0, 1, 1], 2, false],
  ["an image", [1, 0, 1, 1, 0, 0, 1, 1], 0, false],
  ["a cut", [0, 0, -1, 1, 0, 0, 1, 1], 0, false],
])("a Conv after a Pad of %s has the bits of the two", async (_, pads, value, isFused) => {
  const [roll, axes] = [dice(1), Array(pads.length / 2 - 2)];
  const nodes = [
    node("Pad", ["x", "pads", value === undefined ? "" : "value"], "padded"),
    node("Conv", ["padded", "w", "b"], "y", { auto_pad: "SAME_LOWER", strides: axes.fill(2), group: 2 }),
  ];
  const w = roll.floats([2, 1, ...axes.map(() => 3)]);
  const initializers = { pads: ints(...pads), value: scalar("f32", value ?? 0), w, b: roll.floats([2]) };
  using loaded = await loadModel(
    runtime,
    model({ nodes, initializers, inputs: { x: { type: "f32" } }, outputs: ["y"] }),
  );
  const x = roll.floats([1, 2, ...axes.map(() => 5)]);
  const [fused, stored] = [await loaded.run({ x }), await loaded.run({ x }, { outputs: ["y", "padded"] })];
  expect(await digest(fused.y)).toBe(await digest(stored.y));
  expect((await launchesFor(loaded, x, ["y"])) < (await launchesFor(loaded, x, ["y", "padded"]))).toBe(
    isFused,
  );
});

test("a batch norm, a residual sum and a Relu run inside their convolution", async () => {
  const roll = dice(1);
  const statistics = Object.fromEntries(["s", "b", "m", "v"].map((name) => [name, roll.floats([8], 0.5, 1)]));
  const nodes = [
    node("Conv", ["x", "w"], "c", { pads: [1, 1, 1, 1] }),
    node("BatchNormalization", ["c", ...Object.keys(statistics)], "n"),
    node("Add", ["n", "x"], "sum"),
    node("Relu", ["sum"], "y"),
  ];
  const initializers = { w: roll.floats([8, 8, 3, 3]), ...statistics };
  using loaded = await loadModel(
    runtime,
    model({ nodes, initializers, inputs: { x: { type: "f32" } }, outputs: ["y"] }),
  );
  const x = roll.floats([1, 8, 16, 16]);
  // The one more launch finds each channel's factor and shift.
  expect(await launchesFor(loaded, x, ["y"])).toBeLessThanOrEqual((await launchesFor(loaded, x, ["c"])) + 1);
  const [fused, stored] = [
    await loaded.run({ x }),
    await loaded.run({ x }, { outputs: ["c", "n", "sum", "y"] }),
  ];
  expect(await digest(fused.y)).toBe(await digest(stored.y));
});

test("cosines of turns are exact at the quarters, and otherwise within rounding", () => {
  expect([0, 3, 6, 9, -3].map((count) => [cosTurns(count, 12), sinTurns(count, 12)]).flat()).toEqual([
    1, 0, 0, 1, -1, 0, 0, -1, 0, -1,
  ]);
  const errors = Array.from(
    { length: 1001 },
    (_, at) => cosTurns(at - 500, 1001) - Math.cos((2 * Math.PI * (at - 500)) / 1001),
  );
  expect(largest(errors)).toBeLessThan(2 ** -50);
});

test.each(isLong ? [67, 400, 1009, 4096, 8198] : [134])(
  "a transform of %i elements is within rounding of the sum",
  async (length) => {
    const x = dice(length).floats([1, length, 2]);
    const data = Array.from({ length }, (_, k) => {
      let [real, imaginary] = [0, 0];
      for (let j = 0; j < length; j++) {
        const angle = (-2 * Math.PI * ((j * k) % length)) / length;
        real += x.data[2 * j] * Math.cos(angle) - x.data[2 * j + 1] * Math.sin(angle);
        imaginary += x.data[2 * j] * Math.sin(angle) + x.data[2 * j + 1] * Math.cos(angle);
      }
      return [real, imaginary];
    }).flat();
    expectNear((await run("DFT", { inputs: [x] }))[0], { shape: x.shape, data }, 1e-6);
  },
);

test.each([
  ["RandomNormal", 1.5, 0.25],
  ["RandomNormalLike", 0, 1],
  ["RandomUniform", 1, 0.75],
  ["RandomUniformLike", 0.5, 1 / 12],
  ["Bernoulli", 0.25, 0.1875],
  ["Multinomial", 1, 1],
])("%s has its mean and variance", async (operator, mean, variance) => {
  const [{ data }] = await run(operator, RANDOM_CASES[operator](dice(0)));
  const average = (valueOf) => data.reduce((sum, value) => sum + valueOf(value), 0) / data.length;
  expect(Math.abs(average((value) => value) - mean)).toBeLessThan(4 * Math.sqrt(variance / data.length));
  expect(Math.abs(average((value) => (value - mean) ** 2) / variance - 1)).toBeLessThan(0.15);
});

test("random nodes repeat in each run, and differ unless they share a seed", async () => {
  const given = { a: undefined, b: undefined, c: 0.25, d: 0.25, e: 0.5 };
  const nodes = Object.entries(given).map(([name, seed]) =>
    node("RandomUniform", [], name, { shape: [4], seed }),
  );
  using loaded = await loadModel(runtime, model({ nodes, outputs: Object.keys(given) }));
  const draw = async () => Promise.all(Object.values(await loaded.run({})).map(digest));
  const first = await draw();
  expect(first.map((one) => first.indexOf(one))).toEqual([0, 1, 2, 2, 4]);
  expect(await draw()).toEqual(first);
});

test.each([
  ["BatchNormalization", 5, {}, false],
  ["BatchNormalization", 5, { training_mode: 1 }, true],
  ["MeanVarianceNormalization", 1, {}, true],
  ["MeanVarianceNormalization", 1, { axes: [1] }, false],
  ["SoftmaxCrossEntropyLoss", 2, {}, true],
  ["SoftmaxCrossEntropyLoss", 2, { reduction: "none" }, false],
  ["RandomNormalLike", 1, {}, true],
])("whether %s of %i inputs with %j depends on the batch", async (operator, count, attributes, depends) => {
  using loaded = await loadModel(
    runtime,
    single(operator, { inputs: Array(count).fill(reals()), attributes }).bytes,
  );
  expect(loaded.batchDependentNodes).toHaveLength(Number(depends));
});

const row = (...values) => host("f32", [1, 1, 1, values.length], values);
const matrix = (...values) => host("f32", [2, 2], values);

test.each([
  // What onnxruntime lacks, or gets wrong.
  ["Resize", { opset: 10, inputs: [row(1, 2, 3, 4), reals(1, 1, 1, 0.6)] }, [1, 3]],
  [
    "Resize",
    { opset: 10, inputs: [row(1, 2), reals(1, 1, 1, 2)], attributes: { mode: "linear" } },
    [1, 1.5, 2, 2],
  ],
  [
    "Resize",
    { inputs: [host("u8", [2], [0, 255]), undefined, undefined, ints(4)], attributes: { mode: "cubic" } },
    [0, 58, 197, 255],
  ],
  [
    "Col2Im",
    {
      inputs: [host("f32", [1, 2, 2], [1, 2, 3, 4]), ints(5), ints(2)],
      attributes: { strides: [2], dilations: [2] },
    },
    [1, 0, 5, 0, 4],
  ],
  [
    "DFT",
    {
      inputs: [host("f32", [3, 2], [4, 9, 2, 9, 9, 9]), scalar("i64", 2)],
      attributes: { inverse: 1, onesided: 1 },
    },
    [3, 1],
  ],
  [
    "GroupNormalization",
    {
      opset: 18,
      inputs: [host("f32", [1, 4], [0, 2, 9, 1]), reals(2, 3), reals(10, 20)],
      attributes: { num_groups: 2, epsilon: float(0) },
    },
    [8, 12, 23, 17],
  ],
  [
    "Conv",
    { inputs: [row(1, 2, 3), row(1, 10)], attributes: { auto_pad: "SAME_LOWER", dilations: [1, 3] } },
    [20, 30, 1],
  ],
  [
    "ConvTranspose",
    { inputs: [row(1, 2), row(3)], attributes: { auto_pad: "SAME_UPPER", strides: [1, 2] } },
    [3, 0, 6, 0],
  ],
  [
    "MaxPool",
    {
      inputs: [row(-Infinity, 1, NaN)],
      attributes: { kernel_shape: [1, 2], pads: [0, 1, 0, 0] },
      outputs: 2,
    },
    [0, 1, 2],
  ],
  ["Det", { inputs: [matrix(0, 1, 0, 2)] }, [0]],
  ["Det", { inputs: [matrix(0, 1, 2, 5)] }, [-2]],
  [
    "GridSample",
    { inputs: [row(1, 2), host("f32", [1, 1, 3, 2], [Infinity, 0, -1e30, 0, NaN, 0])] },
    [0, 0, NaN],
  ],
])("%s in an odd case, %#", async (operator, given, wanted) => {
  expect([...(await run(operator, given)).at(-1).data]).toEqual(wanted);
});

const large = host("i64", [2], [50000, 50000]);
const regions = (corners, image) => ({ inputs: [row(1), host("f32", [1, 4], corners), ints(image)] });

test.each([
  [
    "Col2Im",
    { inputs: [host("i64", [1, 2, 2], Array(4).fill(2e9)), ints(3), ints(2)] },
    "unsupported",
    /32 bits/,
  ],
  ["MatMul", { inputs: [large, large] }, "unsupported", /does not fit the 32 bits/],
  [
    "Conv",
    { inputs: [row(1), row(1)], attributes: { auto_pad: "SAME" } },
    "damaged",
    /auto_pad must be one of/,
  ],
  ["Conv", { inputs: [row(1), row(1)], attributes: { strides: [1] } }, "invalid-input", /needs 2 entries/],
  ["Conv", { inputs: [row(1), row(1, 2)] }, "invalid-input", /spans 2 elements of axis 3/],
  ["Resize", { inputs: [row(1), undefined, reals(1, 1, 1, 1e12)] }, "too-large", /limit/],
  ["Resize", { inputs: [row(1), undefined, reals(2)] }, "invalid-input", /scales is \[1\], and must have 4/],
  [
    "Resize",
    { inputs: [ints(1), undefined, reals(2)], attributes: { mode: "linear" } },
    "unsupported",
    /i64/,
  ],
  ["RoiAlign", regions([0, 0, 1, 1], 1), "invalid-input", /outside the batch of 1/],
  ["RoiAlign", regions([0, 0, NaN, 1], 0), "invalid-input", /not finite/],
  ["RoiAlign", regions([0, 0, 1e9, 1e9], 0), "too-large", /32768 samples/],
  [
    "NegativeLogLikelihoodLoss",
    { inputs: [matrix(1, 2, 3, 4), ints(0, -1)] },
    "invalid-input",
    /at \[1\] is not one of the 2/,
  ],
  [
    "BatchNormalization",
    { opset: 9, inputs: Array(5).fill(reals(1)), outputs: 5 },
    "unsupported",
    /saved_mean/,
  ],
  ["HannWindow", { inputs: [scalar("i64", 4)], attributes: { output_datatype: 5 } }, "unsupported", /to i16/],
])("%s refuses, %#", async (operator, given, code, message) => {
  await expect(run(operator, given)).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
});
