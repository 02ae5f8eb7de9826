import { hasOracle, oracle } from "@samebit/oracle";
import { describe, expect, test } from "vitest";
import * as s from "../src/index.js";
import { upload, valuesOf } from "./element-values.js";
import { dice, fastest, filled, laidOut, posing, ROOMY, seeds, slidingWindow } from "./image-cases.js";

const runtime = await fastest.open();
const signal = (values, dtype = "f32") => upload(runtime, dtype, values, [1, 1, values.length]);

async function expectNear(got, { shape, values }, bound, note) {
  expect(got.shape, note).toEqual(shape);
  const worst = (await got.read()).reduce(
    (most, value, at) => Math.max(most, Math.abs(value - values[at])),
    0,
  );
  expect(worst, note).toBeLessThanOrEqual(bound);
}

/** PyTorch pads both ends alike, by at most half the window. */
function poolCase(seed) {
  const roll = dice(seed);
  const { window, lengths, options } = slidingWindow(roll);
  const shape = [roll.between(1, 2), roll.oneOf(1, 6), ...lengths.map((length) => length + 12)];
  const padding = window.map((size) => roll.between(0, size >> 1));
  return [
    laidOut(runtime, roll, shape, "f32"),
    window,
    { ...options, padding, ceilMode: roll.oneOf(false, true) },
  ];
}

describe.runIf(hasOracle)("against PyTorch", () => {
  test("maxPool", async () => {
    for (const seed of seeds(25)) {
      const [x, window, options] = poolCase(seed);
      const code =
        "(F.max_pool1d if x.ndim == 3 else F.max_pool2d)(t(x), window, stride, padding, dilation, ceil_mode=ceilMode)";
      await expectNear(
        s.maxPool(x, window, options),
        await oracle(code, { x, window, ...options }),
        0,
        `seed ${seed}`,
      );
    }
  });

  test.each([true, false])("averagePool, counting padding: %s", async (countPadding) => {
    for (const seed of seeds(15)) {
      const [x, window, given] = poolCase(seed + 1);
      const options = { ...given, dilation: 1, countPadding };
      const code =
        "(F.avg_pool1d if x.ndim == 3 else F.avg_pool2d)(t(x), window, stride, padding, ceilMode, countPadding)";
      await expectNear(
        s.averagePool(x, window, options),
        await oracle(code, { x, window, ...options }),
        2e-7,
        `seed ${seed}`,
      );
    }
  });

  test.each([
    [{}, "mode='nearest'"],
    [{ coordinates: "half-pixel" }, "mode='nearest-exact'"],
    [{ mode: "linear" }, "mode='bilinear'"],
    [{ mode: "linear", coordinates: "align-corners" }, "mode='bilinear', align_corners=True"],
    [{ mode: "linear", antialias: true }, "mode='bilinear', antialias=True"],
    [{ mode: "cubic" }, "mode='bicubic'"],
    [{ mode: "cubic", coordinates: "align-corners" }, "mode='bicubic', align_corners=True"],
    [{ mode: "cubic", antialias: true }, "mode='bicubic', antialias=True"],
  ])("resize with %j", async (options, named) => {
    for (const seed of seeds(8)) {
      const roll = dice(seed);
      const x = laidOut(runtime, roll, [2, 2, roll.between(4, 21), roll.between(4, 21)], "f32");
      const [size, scale] = roll.oneOf(
        [[roll.between(1, 40), roll.between(2, 40)], undefined],
        [undefined, [roll.oneOf(0.5, 0.75, 2), roll.oneOf(1.5, 2.25, 3)]],
      );
      const wanted = await oracle(`F.interpolate(t(x), size, scale, ${named})`, { x, size, scale });
      await expectNear(
        s.resize(x, { ...options, size, scale }),
        wanted,
        options.mode ? 3e-7 : 0,
        `seed ${seed}`,
      );
    }
  });
});

describe("pooling", () => {
  test("a maximum keeps NaN, prefers +0, and ignores padding", async () => {
    const x = signal([-5, NaN, 1, -0, 0, -0, -0, -Infinity]);
    expect(await valuesOf(s.maxPool(x, 2, { padding: [[3, 1]] }))).toEqual([
      -Infinity,
      -5,
      NaN,
      0,
      -0,
      -Infinity,
    ]);
  });

  test.each([
    ["i8", -128],
    ["u8", 0],
    ["i32", -(2 ** 31)],
    ["f16", -Infinity],
  ])("a maximum of %s over padding alone is the least value", async (dtype, least) => {
    const pooled = s.maxPool(signal([3, 100, 7], dtype), 2, { padding: [[2, 1]] });
    expect(await valuesOf(s.cast(pooled, "f64"))).toEqual([least, 100, 7]);
  });

  test("an average with dilation and uneven padding", async () => {
    const [x, options] = [signal([1, 2, 4, 8]), { stride: 1, dilation: 2, padding: [[0, 1]] }];
    expect(await valuesOf(s.averagePool(x, 2, options))).toEqual([2.5, 5, 2]);
    expect(await valuesOf(s.averagePool(x, 2, { ...options, countPadding: false }))).toEqual([2.5, 5, 4]);
  });

  test("an average adds in the order of the window, and f16 is rounded before its consumer", async () => {
    const x = upload(runtime, "f32", [2 ** 24, 1, 1, -(2 ** 24), 6, 0], [1, 1, 2, 3]);
    expect(await valuesOf(s.averagePool(x, [2, 3]))).toEqual([1]);
    const third = runtime.scope(() => s.cast(s.averagePool(signal([1, 0, 0], "f16"), 3), "f32"));
    expect(await valuesOf(third)).toEqual([1365 / 4096]);
  });
});

describe("resize", () => {
  const ramp = signal([0, 1, 2, 3]);

  test.each([
    [{ size: 1, mode: "linear" }, [1.5]],
    [{ size: 1, mode: "linear", coordinates: "pytorch-half-pixel" }, [0]],
    [{ scale: 0.625, mode: "linear", coordinates: "half-pixel-symmetric" }, [0.7, 2.3]],
    [{ scale: 2, mode: "linear", coordinates: "asymmetric" }, [0, 0.5, 1, 1.5, 2, 2.5, 3, 3]],
    [{ size: 2, coordinates: "half-pixel", rounding: "half-down" }, [0, 2]],
    [{ size: 2, coordinates: "half-pixel" }, [1, 3]],
    [{ size: 3, rounding: "ceil" }, [0, 2, 3]],
    [{ size: 4, mode: "cubic" }, [0, 1, 2, 3]],
    [{ size: 0, mode: "cubic" }, []],
  ])("with %j", async (options, values) => {
    await expectNear(s.resize(ramp, options), { shape: [1, 1, values.length], values }, 2e-7);
  });

  test("an element of weight 0 is left out, even an infinite one", async () => {
    const resized = s.resize(signal([1, Infinity, 3]), 5, { mode: "linear", coordinates: "align-corners" });
    expect(await valuesOf(resized)).toEqual([1, Infinity, Infinity, Infinity, 3]);
  });

  test("f16 is rounded once, after the last axis", async () => {
    const x = filled(runtime, dice(1), [5, 6], "f16");
    const wide = s.resize(s.cast(x, "f32"), [9, 4], { mode: "cubic" });
    expect(await s.digest(s.resize(x, [9, 4], { mode: "cubic" }))).toBe(await s.digest(s.cast(wide, "f16")));
  });

  test("it can be compiled, and needs no device for its type", async () => {
    const doubled = s.compile((x) => s.resize(x, { scale: 2, mode: "linear" }));
    for (const first of [0, 4])
      expect(await valuesOf(doubled(signal([first, 4])))).toEqual([
        first,
        1 + 0.75 * first,
        3 + first / 4,
        4,
      ]);
    const given = [
      { dtype: "f16", shape: [2, 3, 5, 7] },
      { scale: 1.5, mode: "cubic" },
    ];
    expect(s.inferTypes(s.resize, given)).toEqual([{ dtype: "f16", shape: [2, 3, 7, 10] }]);
  });
});

test.each([
  ["a processor", { kind: "cpu", serialLanes: 4 }, ROOMY],
  ["a GPU", { kind: "discrete-gpu" }, {}],
])("%s with small bindings and checked accesses gives the same bits", async (_, changes, limits) => {
  const other = await posing(changes, { ...limits, maxBindingBytes: 1024, bindingAlignmentBytes: 16 });
  const [images, long] = [
    [1, 3, 19, 18],
    [1, 1, 700],
  ].map((shape) => filled(runtime, dice(2), shape));
  for (const [x, operation] of [
    [images, (x) => s.maxPool(x, 3, { stride: 2, padding: 1 })],
    [images, (x) => s.averagePool(x, [2, 3], { ceilMode: true, padding: 1 })],
    [images, (x) => s.resize(x, [8, 20], { mode: "cubic" })],
    [long, (x) => s.resize(x, 300, { mode: "linear", antialias: true })],
  ])
    expect(await s.digest(operation(await x.to(other)))).toBe(await s.digest(operation(x)));
  await expect(s.maxPool(await long.to(other), 700).read()).rejects.toThrow(/a window spans 2800 bytes/);
  await other.close();
});

test("an empty result of the greatest lengths needs no tables, and fails with its source", async () => {
  const [x, size] = [s.zeros(runtime, [0, 1, 2, 2]), [2 ** 26, 2 ** 26]];
  expect(s.resize(x, size, { mode: "cubic" }).shape).toEqual([0, 1, ...size]);
  expect(s.inferTypes(s.resize, [x, size, { mode: "cubic" }])[0].shape).toEqual([0, 1, ...size]);
  const failed = s.gather(signal([1]), runtime.tensor([1n]));
  await expect(s.resize(failed, 0).read()).rejects.toThrow("out of range");
});

test("beside a size, the scale still gives the coordinates", async () => {
  const options = { size: 3, scale: 0.5, mode: "linear" };
  expect(await valuesOf(s.resize(signal([0, 2, 4, 6, 8]), options))).toEqual([1, 5, 8]);
});

test.each([
  [(x) => s.maxPool(x, 5), /spans 5 elements of axis 2, which has 4/],
  [(x) => s.maxPool(x, [2, 2]), /`window` must have one entry for each spatial axis: 1, not 2/],
  [(x) => s.maxPool(x, 2 ** 25, { padding: 2 ** 25 }), /past the limit of 16777216/],
  [(x) => s.averagePool(s.cast(x, "i32"), 2), /not i32/],
  [(x) => s.resize(x), /either `size` or `scale`/],
  [(x) => s.resize(x, { size: 7, scale: 1.5 }), /to 6, which does not round to 7/],
  [(x) => s.resize(x, { size: [1, 6], scale: 1.5 }), /for the same axes/],
  [(x) => s.resize(x, { scale: NaN }), /finite and above 0/],
  [(x) => s.resize(x, [1, 1, 1, 1]), /an entry for each of its last axes/],
  [(x) => s.resize(x, 2 ** 27), /the limit is 67108864/],
  [(x) => s.resize(x, 8, { antialias: true }), /nearest does not take `antialias`/],
  [(x) => s.resize(s.cast(x, "u8"), 8, { mode: "linear" }), /needs floats, not u8/],
])("refusal %#", (call, message) => {
  expect(() => call(signal([1, 2, 3, 4]))).toThrow(message);
});
