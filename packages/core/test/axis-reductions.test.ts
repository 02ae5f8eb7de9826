// Reductions over several axes, and those with formulas of their own: their documented bits, and NumPy's values.

import { isLong } from "@samebit/drivers";
import { hasOracle, oracle } from "@samebit/oracle";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import * as samebit from "../src/index.js";
import type { DType, Runtime, Tensor } from "../src/index.js";
import { disguised, draw, expectBits, host, KINDS, type Values } from "./axis-checks.js";
import { overAxes } from "./axis-oracle.js";
import { checking, compiled, generated } from "./backends.js";

const { add, all, any, argmax, compile, flip, full, logSumExp, max, mean, norm, prod } = samebit;
const { slice, std, sum, transpose, variance, zeros } = samebit;

type Reduce = (x: Tensor, ...rest: unknown[]) => Tensor;
const named = (name: string): Reduce => samebit[name as "sum"] as Reduce;
const read = async (x: Tensor) => Array.from(await x.read());
const nearOne: Values = (_, random) => 0.98 + random() / 25;

async function checkBits(runtime: Runtime, dtype: DType, shape: number[], axis: number[], names: string[]) {
  const x = draw(runtime, dtype, shape, nearOne);
  const values = await read(x);
  for (const name of names) {
    const expected = overAxes(name, dtype, values, shape, axis);
    await expectBits(
      named(name)(x, { axis }),
      expected,
      `${name} of ${dtype} [${shape.join()}] over ${axis.join()}`,
    );
  }
}

describe.each(KINDS)("on %s", (_, kind) => {
  test("the documented order and formulas, for each way of cutting the work", async () => {
    const runtime = await disguised(compiled.plugin, kind);
    await checkBits(runtime, "f32", [3, 300], [1], ["prod", "variance"]);
    await checkBits(runtime, "f32", [35, 3, 5, 9], [0, 2, 3], ["sum", "std"]);
    await checkBits(runtime, "f32", [2, 3, 4, 2, 5], [4, 0, 2], ["mean", "prod"]);
    await checkBits(runtime, "f32", [2, 8300], [1], ["variance"]);
    await checkBits(runtime, "f32", [10, 30, 70], [0, 1], ["variance"]);
    for (const dtype of isLong ? (["f16", "f64"] as const) : (["f16"] as const))
      await checkBits(runtime, dtype, [5, 1, 45], [0, 2], ["variance"]);
  });

  test.runIf(isLong)("operands past the binding limit", async () => {
    const limits = { maxBindingBytes: 2 ** 18, bindingAlignmentBytes: 256, maxBindings: 8 };
    const runtime = await disguised(compiled.plugin, { ...kind, limits });
    for (const axis of [[0], [0, 1, 2], [0, 2]])
      await checkBits(runtime, "f64", [110, 2, 160], axis, ["variance"]);
  });

  test("no race, no read of unwritten memory and no stray access", async () => {
    const runtime = await disguised(checking.plugin, kind);
    await checkBits(runtime, "f32", [3, 2, 37], [0, 2], ["variance"]);
    await checkBits(runtime, "f32", [70, 67], [0], ["variance"]);
  });

  test("a line that fits is one launch, and the axes of a batch norm are read in place", async () => {
    const runtime = await disguised(compiled.plugin, kind);
    const x = draw(runtime, "f16", [4, 3, 10, 10]);
    const launches = async (compute: () => Tensor) => {
      await runtime.finish();
      const before = runtime.statistics().launchesIssued;
      const y = compute();
      await runtime.finish();
      y.dispose();
      return runtime.statistics().launchesIssued - before;
    };
    for (const reduce of [variance, logSumExp, norm])
      expect(await launches(() => reduce(x, { axis: [2, 3] }))).toBe(1);
    expect(await launches(() => mean(x, [0, 2, 3]))).toBe(2);
  });
});

test.each(generated)("$name has those bits in its wide, masked vectors", async (backend) => {
  const runtime = await backend.open();
  for (const axis of [[0], [1]]) await checkBits(runtime, "f32", [101, 75], axis, ["prod", "variance"]);
});

test("naming every axis is naming none, and a view, a batch or a schedule changes no bit", async () => {
  const eager = await compiled.open({ environment: { SAMEBIT_EAGER: "1" } });
  const [x, same] = [draw(host, "f32", [5, 4, 37]), draw(eager, "f32", [5, 4, 37])];
  const view = flip(transpose(add(transpose(flip(x)), 0)));
  for (const reduce of [mean, variance, logSumExp]) {
    await expectBits(reduce(x, [2, 0, -2]), await read(reduce(x)), "every axis");
    for (const axes of [[2], [0, 2]]) {
      const expected = reduce(x, axes, { keepDims: true });
      const values = await read(expected);
      await expectBits(reduce(view, axes), values, "a view");
      await expectBits(reduce(same, axes), values, "unfused");
      await expectBits(compile((y: typeof x) => reduce(add(y, 0), axes))(x), values, "compiled");
      const one = { axis: 1, start: 2, end: 3 };
      await expectBits(reduce(slice(x, one), axes), await read(slice(expected, one)), "alone");
    }
  }
});

test("a constant line has no variance, and an offset costs no accuracy", async () => {
  for (const value of [0.1, -1e20, 3e38, 1e-40])
    for (const length of [1, 7, 9001]) expect(await read(std(full(host, [length], value)))).toEqual([0]);
  // The mean lies between two floats, and the first element is far from neither.
  const steps = draw(host, "f32", [9000], (at) => 2 ** 23 + Number(at % 3 === 0));
  expect((await read(variance(steps)))[0]).toBeCloseTo(2 / 9, 7);
});

test("the Euclidean norm of ordinary values has the bits of its parts", async () => {
  const x = draw(host, "f32", [9, 4, 50]);
  await expectBits(norm(x, { axis: [0, 2] }), await read(sum(x.square(), [0, 2]).sqrt()), "norm");
});

test("a mistake is refused at the call", () => {
  const x = zeros(host, [2, 0, 3]);
  const refusals: [() => unknown, string][] = [
    [() => sum(x, [0, -3]), "sum: axis 0 is named twice"],
    [() => any(x, [0, 3]), "any: a tensor of rank 3 has no axis 3"],
    [() => max(x, [0, 1]), "max: it needs at least one element"],
    [() => argmax(x, [0] as never), "argmax: `axis` is [0], and must be one whole number"],
    [() => variance(x, { ddof: NaN }), "variance: ddof must be finite"],
    [() => norm(x, 2, { axis: [0, 1] }), "and is 2; take it from the singular values"],
    [() => norm(x, 1), "with `ord` it takes one axis or two different ones"],
    [() => norm(x, "fro", { axis: 0 }), 'the order "fro" takes two axes, not 1'],
    [() => norm(x, -Infinity, { axis: 1 }), "needs at least one element"],
    [() => std(all(x) as never), "not bool"],
  ];
  for (const [call, message] of refusals) expect(call).toThrow(message);
});

describe.runIf(hasOracle)("against NumPy and SciPy", () => {
  const PEERS = {
    ...{ sum: "np.sum", prod: "np.prod", mean: "np.mean", max: "np.max", min: "np.min" },
    ...{
      any: "np.any",
      all: "np.all",
      variance: "np.var",
      std: "np.std",
      logSumExp: "scipy.special.logsumexp",
    },
  };

  /** Within a few roundings, and exactly where the peer's value rounds to zero or is not finite. */
  async function expectPeer(name: string, x: Tensor, axis?: number[], keepDims = false, ddof?: number) {
    const peer = PEERS[name as keyof typeof PEERS];
    const options = `axis=None if axis is None else tuple(axis), keepdims=keepDims${ddof ? ", ddof=ddof" : ""}`;
    const expected = await oracle(`${peer}(wide(x), ${options})`, { x, axis, keepDims, ddof });
    const y = named(name)(x, { axis, keepDims, ddof });
    const label = `${name} of [${x.shape.join()}] over ${String(axis)}`;
    expect(y.shape, label).toEqual(expected.shape);
    const [round, unit] = x.dtype === "f64" ? [Number, 2 ** -53] : [Math.fround, 2 ** -24];
    // Each factor rounds a product once.
    const bound = (name === "prod" ? x.size : 8) * unit;
    for (const [at, value] of (await read(y)).entries()) {
      const exact = round(expected.values[at]);
      if (exact === 0 || !Number.isFinite(exact)) expect(value + 0, label).toBe(exact + 0);
      else expect(Math.abs(value / exact - 1), `${label}, element ${at}`).toBeLessThanOrEqual(bound);
    }
  }

  test("random shapes and axes", async () => {
    const problems = fc.record({
      name: fc.constantFrom(...Object.keys(PEERS)),
      axes: fc.array(fc.record({ length: fc.integer({ min: 1, max: 6 }), isReduced: fc.boolean() }), {
        maxLength: 5,
      }),
      keepDims: fc.boolean(),
    });
    const property = fc.asyncProperty(problems, async ({ name, axes, keepDims }) => {
      fc.pre(name !== "logSumExp" || axes.length > 0);
      const x = draw(
        host,
        "f32",
        axes.map(({ length }) => length),
        name.startsWith("a") ? (_, random) => Number(random() < (name === "all" ? 0.9 : 0.1)) : nearOne,
      );
      await expectPeer(
        name,
        x,
        axes.flatMap(({ isReduced }, axis) => (isReduced ? [axis] : [])),
        keepDims,
      );
    });
    await fc.assert(property, { seed: 3, numRuns: isLong ? 600 : 30 });
  });

  test.each(["f32", "f64"] as const)("edge values in %s", async (dtype) => {
    const rows = [
      [NaN, 1, 2],
      [1, NaN, Infinity],
      [Infinity, 1, 2],
      [1, 2, -Infinity],
      [Infinity, -Infinity, 1],
      [-Infinity, -Infinity, -Infinity],
      [Infinity, Infinity, 0],
      [0, -0, 0],
      [0, -40, -Infinity],
      [1000, 1000, 999],
      [-1000, -1001, -1002],
      [1e30, 2, 1e-30],
    ];
    const x = host.tensor(rows.flat(), [rows.length, 3], { dtype });
    for (const name of ["prod", "any", "all", "variance", "logSumExp"]) await expectPeer(name, x, [1]);
    for (const ddof of [1, 0.5, 3, 4]) await expectPeer("variance", x, [1], false, ddof);
  });

  test.each(["f32", "f64"] as const)("norms in %s, at every size", async (dtype) => {
    const [round, unit, range] = dtype === "f32" ? [Math.fround, 2 ** -24, 149] : [Number, 2 ** -53, 1074];
    const exponents = Array.from({ length: 96 }, (_, at) => Math.round(range * (at / 51 - 1)));
    const size = (at: number, random: () => number) =>
      2 ** ((exponents[Math.floor(at / 40)] ?? 0) - 6 * random());
    const x = draw(host, dtype, [exponents.length, 40], (at, random) => (random() - 0.5) * size(at, random));
    const code = `
      scale = np.exp2(np.array(exponents, "f8"))
      np.linalg.norm(wide(x) / scale[:, None], ord, axis=1) * scale`;
    for (const ord of [undefined, 3]) {
      const { values } = await oracle(code, { x, exponents, ord });
      for (const [at, value] of (await read(norm(x, { ord, axis: 1 }))).entries()) {
        const exact = round(values[at]);
        if (value !== exact)
          expect(Math.abs(value - exact), `2^${exponents[at]}`).toBeLessThanOrEqual(
            4 * unit * exact + 2 ** -range,
          );
      }
    }
  });

  test("every order of a vector's and a matrix's norm", async () => {
    const x = draw(
      host,
      "f64",
      [5, 3, 4],
      (at, random) => [0, 0, 0, 0, NaN, 1, 1, 1, Infinity][at] ?? random() - 0.5,
    );
    const orders = [undefined, 1, -1, Infinity, -Infinity];
    for (const [axis, more] of [
      [[2], [0, 2, 0.5, -2]],
      [[2, 1], ["fro"]],
      [[0, 2], []],
    ] as const) {
      for (const ord of [...orders, ...more]) {
        const keepDims = axis[0] === 0;
        const expected = await oracle("np.linalg.norm(x, ord, tuple(axis), keepDims)", {
          x,
          ord,
          axis,
          keepDims,
        });
        const y = norm(x, { ord, axis, keepDims });
        expect(y.shape).toEqual(expected.shape);
        const close = (value: number) => (Number.isFinite(value) ? expect.closeTo(value, 13) : value);
        expect(await read(y), `${ord} over ${axis.join()}`).toEqual(expected.values.map(close));
      }
    }
    for (const ord of [2, 1, 3, Infinity]) expect(await read(norm(zeros(host, [0]), ord))).toEqual([0]);
  });

  test("empty lines", async () => {
    for (const name of Object.keys(PEERS).filter((one) => one !== "max" && one !== "min"))
      await expectPeer(name, zeros(host, [2, 3, 0]), name === "logSumExp" ? [2] : [0, 2]);
    await expectPeer("max", zeros(host, [2, 0, 3]), [0, 2]);
  });

  test.each(["i32", "u32", "i8", "u8", "bool"] as const)("%s", async (dtype) => {
    const x = draw(host, dtype, [3, 4, 2]);
    const wide = dtype.startsWith("u") ? "u4" : "i4";
    const code = "np.sum(x, (0, 2), type), np.prod(x, (0, 2), type), np.max(x, (0, 2)), np.all(x, (0, 2))";
    const expected = await oracle(code, { x, type: wide });
    for (const [at, reduce] of [sum, prod, max, all].entries())
      expect(await read((reduce as Reduce)(x, [0, 2])), reduce.name).toEqual(expected[at].values);
  });
});
