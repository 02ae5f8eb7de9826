// The public product: NumPy's shapes, scaling, fusion, large matrices and switches. The order of its sums is
// tested against an oracle in @samebit/generators.

import { examples, runExample } from "@samebit/vitest-config/docs";
import { describe, expect, test } from "vitest";
import { add, cast, gelu, matmul, relu, slice, transpose, writeRows } from "../src/index.js";
import { backends, checking, compiled, drivers, everyDriver } from "./backends.js";

const count = (shape) => shape.reduce((product, size) => product * size, 1);
const counting = (runtime, shape, dtype = "f32") =>
  runtime.tensor(
    Array.from({ length: count(shape) }, (_, at) => at + 1),
    shape,
    { dtype },
  );
const waves = (length, phase = 0) => Float32Array.from({ length }, (_, at) => Math.sin(at * at + phase));
const wavy = (runtime, shape, phase) => runtime.tensor(waves(count(shape), phase), shape);
const values = async (tensor) => [...(await tensor.read())];

async function dispatches(runtime, work) {
  const before = runtime.statistics().launchesIssued;
  const result = await work().read();
  return { result, launches: runtime.statistics().launchesIssued - before };
}

describe.each(backends)("$name", (backend) => {
  test("batches broadcast", async () => {
    const runtime = await backend.open();
    const product = matmul(counting(runtime, [2, 2, 2, 2]), counting(runtime, [2, 2, 1]));
    expect(product.shape).toEqual([2, 2, 2, 1]);
    expect(await values(product)).toEqual([5, 11, 39, 53, 29, 35, 95, 109]);
  });

  test("alpha, beta and c round one by one, and beta = 0 does not read c", async () => {
    const runtime = await backend.open();
    const [a, b, c] = [wavy(runtime, [5, 9]), wavy(runtime, [9, 7], 1), waves(7, 2)];
    const sums = await matmul(a, b).read();
    const round = Math.fround;
    const scaled = matmul(a, b, { alpha: 0.3, beta: 0.7, c: runtime.tensor(c, [7]) });
    expect(await scaled.read()).toEqual(
      sums.map((sum, at) => round(round(0.3) * sum) + round(round(0.7) * c[at % 7])),
    );
    const spoiled = runtime.tensor(new Float32Array(35).fill(NaN), [5, 7]);
    expect(await matmul(a, b, { beta: 0, c: spoiled }).read()).toEqual(sums);
  });

  test("with no grant, A·I is A", async () => {
    const runtime = await backend.open();
    const a = new Float32Array(16 * 16).fill(1 + 2 ** -20);
    const identity = a.map((_, at) => Number(at % 17 === 0));
    expect(await matmul(runtime.tensor(a, [16, 16]), runtime.tensor(identity, [16, 16])).read()).toEqual(a);
  });

  test("gelu(matmul(x, w) + bias) takes no more dispatches than the product, and keeps its bits", async () => {
    const runtime = await backend.open();
    const bias = wavy(runtime, [12], 2);
    // Each product has operands of its own, so neither finds them packed or scanned already.
    const multiply = () => matmul(wavy(runtime, [9, 20]), wavy(runtime, [20, 12], 1));
    const product = multiply();
    const alone = await dispatches(runtime, () => product);
    const fused = await dispatches(runtime, () => runtime.scope(() => gelu(add(multiply(), bias))));
    expect(fused.launches).toBe(alone.launches);
    expect(fused.result).toEqual(await gelu(add(product, bias)).read());
  });
});

describe("shapes", async () => {
  const runtime = await checking.open();
  const product = (a, b, options) => matmul(counting(runtime, a), counting(runtime, b), options);

  test.each([
    [[3], [3], {}, [], [14]],
    [[2], [2, 3], {}, [3], [9, 12, 15]],
    [[2, 3], [3], { transposeB: true }, [2], [14, 32]],
    [[2], [2, 2, 1], {}, [2, 1], [5, 11]],
    [[2, 1, 2], [2], {}, [2, 1], [5, 11]],
    [[2, 3], [1, 2], { transposeA: true, transposeB: true }, [3, 1], [9, 12, 15]],
    [[2, 0], [0, 2], {}, [2, 2], [0, 0, 0, 0]],
    [[0], [0], {}, [], [0]],
    [[0, 2, 3], [3, 2], {}, [0, 2, 2], []],
  ])("%j by %j with %j is %j", async (a, b, options, shape, expected) => {
    const result = product(a, b, options);
    expect(result.shape).toEqual(shape);
    expect(await values(result)).toEqual(expected);
  });

  test("c and a fused consumer follow a vector's result", async () => {
    const c = counting(runtime, [2]);
    expect(await values(add(product([2, 3], [3], { c, beta: 10 }), c))).toEqual([25, 54]);
    expect(await values(add(product([2, 0], [0, 2], { c }), c))).toEqual([2, 4, 2, 4]);
  });

  test("views are read in place", async () => {
    const a = slice(transpose(counting(runtime, [4, 3])), { axis: 1, start: 1, step: 2 });
    expect(await values(matmul(a, counting(runtime, [2])))).toEqual([24, 27, 30]);
  });

  test("a row alone equals that row in a batch", async () => {
    const [x, w] = [wavy(runtime, [3, 700]), wavy(runtime, [700, 5], 1)];
    expect(await matmul(slice(x, { start: 2 }), w).read()).toEqual((await matmul(x, w).read()).slice(10));
  });

  test("narrow operands are summed wide and narrowed once", async () => {
    const of = (dtype, list) => runtime.tensor(list, [list.length], { dtype });
    const [a, b] = [of("f16", [2048, 1, 1, 1]), of("f16", [1, 1, 1, 1])];
    expect(await values(matmul(a, b, { outputType: "f32" }))).toEqual([2051]);
    expect(await values(cast(matmul(a, b), "f32"))).toEqual([2052]);
    const bytes = matmul(of("i8", [-128, 127]), of("i8", [-128, 127]), { alpha: -2 });
    expect([bytes.dtype, ...(await values(bytes))]).toEqual(["i32", -65026]);
  });

  test.each([
    [() => product([2, 3], [2, 3]), "cannot multiply [2, 3] by [2, 3]: the inner lengths 3 and 2 differ"],
    [() => product([2, 3], [3, 2], { transposeB: true }), "by [3, 2] transposed"],
    [() => product([], [1]), "each needs an axis"],
    [() => product([2, 1, 1], [3, 1, 1]), "[2] and [3] do not broadcast"],
    [() => matmul(counting(runtime, [1]), counting(runtime, [1], "f16")), "f32 and f16; cast one"],
    [() => product([1], [1], { outputType: "f64" }), "f32 cannot be given as f64"],
    [() => product([2, 2], [2], { c: counting(runtime, [2, 2]) }), "does not broadcast to the result's [2]"],
    [() => product([1], [1], { c: counting(runtime, [], "i32") }), "c is i32"],
    [() => product([1], [1], { beta: 2 }), "there is no c"],
    [() => product([1], [1], { alpha: "2" }), '`alpha` is "2", and must be a number'],
    [() => product([1], [1], { transposeb: true }), "no option transposeb"],
    [
      () => matmul(counting(runtime, [1], "i32"), counting(runtime, [1], "i32"), { alpha: 0.5 }),
      "0.5 is not a value",
    ],
    [() => matmul(...Array(2).fill(runtime.tensor([true], [1], { dtype: "bool" }))), "bool has no product"],
  ])("a mistake is refused at the call (%#)", (call, message) => {
    expect(call).toThrow(message);
  });
});

describe.each(drivers.filter(({ name }) => name === "vulkan"))(
  "past a binding of 128 MiB on $name",
  (backend) => {
    const environment = { SAMEBIT_MIN_SPEC: "1" };

    test("an output of 2^25 + 1 floats", async () => {
      const runtime = await backend.open({ environment });
      const [m, n] = [8283, 4051];
      expect(m * n).toBe(2 ** 25 + 1);
      const [a, b] = [waves(m, 1), waves(n, 2)];
      const product = await matmul(runtime.tensor(a, [m, 1]), runtime.tensor(b, [1, n])).read();
      expect(product.findIndex((value, at) => value !== Math.fround(a[Math.floor(at / n)] * b[at % n]))).toBe(
        -1,
      );
    });

    test("a vector times 70,000 rows, in both layouts", async () => {
      const [rows, k] = [70_000, 500];
      const period = waves(10_007);
      const data = new Float32Array(rows * k).map((_, at) => period[at % period.length]);
      const [expected, actual] = await Promise.all(
        [compiled, backend].map(async (one) => {
          const runtime = await one.open(one === backend ? { environment } : {});
          using across = runtime.tensor(data, [rows, k]);
          using down = runtime.tensor(data, [k, rows]);
          const x = wavy(runtime, [k], 1);
          return [await matmul(across, x).read(), await matmul(x, down).read()];
        }),
      );
      expect(actual).toEqual(expected);
    });
  },
);

describe.each(everyDriver.filter(({ name }) => name === "opencl"))("$name", (backend) => {
  test("a resident operand is packed again only once it is written", async () => {
    const runtime = await backend.open();
    const [x, w] = [wavy(runtime, [9, 20]), wavy(runtime, [20, 12], 1)];
    const first = await dispatches(runtime, () => matmul(x, w));
    expect(await dispatches(runtime, () => matmul(x, w))).toEqual({ ...first, launches: 1 });
    writeRows(w, runtime.tensor(new Float32Array(240), [20, 12]));
    expect(await values(matmul(x, w))).toEqual(Array(108).fill(0));
  });
});

describe("switches", () => {
  async function run(environment, m = 6) {
    const lines = [];
    const runtime = await checking.open({
      environment: { ...environment, SAMEBIT_DEBUG: "dispatch" },
      log: (line) => lines.push(line),
    });
    const result = await relu(matmul(wavy(runtime, [m, 1030]), wavy(runtime, [1030, 4], 1))).read();
    return { result, log: lines.join("\n") };
  }

  test.each([
    [
      { SAMEBIT_GEMM_KERNEL: "tiled", SAMEBIT_GEMM_TILE: "4x8", SAMEBIT_GEMM_DOUBLE_BUFFER: "1" },
      /tiled-staged-4x8x.*-double/,
    ],
    [{ SAMEBIT_GEMM_BLOCK: "2x8", SAMEBIT_GEMM_VECTOR_LOADS: "on" }, /-b2x8-vec/],
    [
      { SAMEBIT_GEMM_SHARED_VECTOR_LOADS: "1", SAMEBIT_GEMM_SPLITK: "1", SAMEBIT_GEMM_SPLITS: "3" },
      /-shvec.*-split3/,
    ],
    [{ SAMEBIT_GEMV: "1", SAMEBIT_GEMV_PAD_KB: "1" }, /gemv-.*-pad1024/],
    [{ SAMEBIT_GEMM_TILE: "7x7" }, /SAMEBIT_GEMM_TILE=7x7 is ignored: /],
  ])("%j acts, and changes no bit", async (environment, effect) => {
    const [plain, forced] = [await run({}), await run(environment)];
    expect(plain.log).not.toMatch(effect);
    expect(forced.log).toMatch(effect);
    expect(forced.result).toEqual(plain.result);
  });

  test("SAMEBIT_GEMV=0 sends one row to a GEMM kernel", async () => {
    const [plain, forced] = [await run({}, 1), await run({ SAMEBIT_GEMV: "0" }, 1)];
    expect([plain.log, forced.log].map((log) => log.includes("gemv-"))).toEqual([true, false]);
    expect(forced.result).toEqual(plain.result);
  });
});

test("the examples in docs/matmul.md run", async () => {
  const [example] = examples(new URL("../../../docs/matmul.md", import.meta.url));
  expect((await runExample(example)).stdout).toContain("[ 19, 41, 31, 69 ]");
});
