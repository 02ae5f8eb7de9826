// Corners where deferral, kept memory or a recognised kernel could give another answer than the plain program.

import { setTimeout } from "node:timers/promises";
import { cpu } from "@samebit/cpu-reference";
import { describe, expect, onTestFinished, test } from "vitest";
import {
  add,
  arange,
  cast,
  concat,
  createRuntime,
  defineKernel,
  DeviceError,
  full,
  launch,
  matmul,
  multiply,
  slice,
  softmax,
  sum,
  writeRows,
  zeros,
} from "../src/index.js";
import { faulty } from "./faulty.js";

async function open({ checking = false, limits = {}, capabilities = {}, environment = {} } = {}) {
  const { faults, plugin } = faulty(cpu({ checking }), (own) => ({
    ...own,
    ...capabilities,
    limits: { ...own.limits, ...limits },
  }));
  const runtime = await createRuntime({ backends: [plugin], environment, log: () => undefined });
  onTestFinished(() => runtime.close());
  return { faults, runtime };
}

const injected = () => new DeviceError("driver", "injected");
const failing = () => Promise.reject(injected());
const outcomeOf = (tensor) =>
  tensor.read().then(
    (values) => [...new Set(values)],
    (error) => error.code,
  );

describe("kept panels", () => {
  const SIZE = 192;
  const square = (runtime, value) => runtime.tensor(new Float32Array(SIZE * SIZE).fill(value), [SIZE, SIZE]);
  /** The panels of a part of a tensor stay beside it, and never replace it. */
  const part = (runtime, value) =>
    runtime.scope(() => {
      const whole = runtime.tensor(new Float32Array((SIZE + 1) * SIZE).fill(value), [SIZE + 1, SIZE]);
      return slice(whole, { axis: 0, start: 0, end: SIZE });
    });

  async function warm() {
    const { faults, runtime } = await open();
    const [a, b] = [square(runtime, 1), part(runtime, 5)];
    await matmul(add(a, 0), b).read();
    const before = runtime.statistics().usedBytes;
    b.dispose();
    expect(before - runtime.statistics().usedBytes).toBeGreaterThanOrEqual(2 * SIZE * SIZE * 4);
    return { faults, a, b: part(runtime, 2) };
  }

  test("are packed again where an earlier launch's failure kept them from being filled", async () => {
    const { faults, a, b } = await warm();
    faults.submit = failing;
    expect(await outcomeOf(matmul(add(a, 0), b))).toBe("driver");
    faults.submit = undefined;

    expect(await outcomeOf(matmul(a, b))).toEqual([2 * SIZE]);
  });

  test("pass a failure that is learnt late to the products that have used them", async () => {
    const { faults, a, b } = await warm();
    faults.submit = () => setTimeout(20).then(failing);
    const first = outcomeOf(matmul(a, b));
    faults.submit = undefined;
    const second = outcomeOf(matmul(a, b));

    expect(await Promise.all([first, second])).toEqual(["driver", "driver"]);
    expect(await outcomeOf(matmul(a, b))).toEqual([2 * SIZE]);
  });

  test("stay bounded over many slices of one tensor", async () => {
    const { runtime } = await open();
    const [a, corpus] = [square(runtime, 1), full(runtime, [SIZE, 400], 2)];
    for (let start = 0; start < 100; start++) {
      await runtime.scope(async () => {
        const product = matmul(a, slice(corpus, { axis: 1, start, end: start + 256 }));
        expect(await outcomeOf(product)).toEqual([2 * SIZE]);
      });
    }

    expect(runtime.statistics().usedBytes).toBeLessThan(8 * corpus.size * 4);
  });
});

describe("failures", () => {
  test("a failed write spoils what follows it, and nothing that came before", async () => {
    const { faults, runtime } = await open();
    const [x, row] = [runtime.tensor(Float32Array.of(1, 1)), runtime.tensor(Float32Array.of(7))];
    await add(x, 1).read();
    faults.compile = failing;
    const [before, computed] = [outcomeOf(x), add(x, 1)];
    writeRows(x, row);

    const outcomes = await Promise.all([before, outcomeOf(computed), outcomeOf(x)]);
    expect(outcomes).toEqual([[1], [2], "driver"]);
  });

  test("reading one failure does not hide another from finish", async () => {
    const { faults, runtime } = await open();
    const x = runtime.tensor(Float32Array.of(1));
    faults.compile = failing;
    const read = add(x, 1);
    multiply(x, 2);
    await expect(read.read()).rejects.toThrow("add failed");

    await expect(runtime.finish()).rejects.toThrow("multiply failed");
    await runtime.finish();
  });
});

describe("users' kernels", () => {
  const parameters = { x: { input: "f32" }, y: { output: "f32" }, n: "u32" };
  const define = (body) => defineKernel({ name: "own", workgroupSize: 8, parameters }, body);

  test("the interpreter reports a load made before the bounds test", async () => {
    const { runtime } = await open({ checking: true });
    const early = define((k, { x, y, n }) => {
      const value = x.load(k.globalId.x);
      k.if(k.globalId.x.lt(n), () => y.store(k.globalId.x, value));
    });
    const y = zeros(runtime, [5]);
    launch(early, { x: full(runtime, [5], 1), y, n: 5 }, { invocations: 5 });

    expect(await outcomeOf(y)).toBe("kernel-fault");
  });

  test("SAMEBIT_DUMP leaves the blame with the launch that faulted", async () => {
    const { runtime } = await open({ checking: true, environment: { SAMEBIT_DUMP: "1" } });
    const [x, y] = [full(runtime, [8], 1), zeros(runtime, [8])];
    launch(
      define((k, { y }) => y.store(k.globalId.x.add(8), 1)),
      { x, y, n: 0 },
      { workgroups: 1 },
    );

    await expect(y.read()).rejects.toThrow(/^own failed/);
    expect(await outcomeOf(x)).toEqual([1]);
  });

  test("a loop whose index would wrap makes the same trips, unrolled or not", async () => {
    const kernel = define((k, { y }) => {
      const trips = k.variable(k.f32(0));
      k.for({ start: 5, end: 10, step: 2 ** 32 - 1 }, () => trips.set(trips.get().add(1)));
      y.store(k.globalId.x, trips.get());
    });
    const outcomes = ["", "unroll"].map(async (disabled) => {
      const { runtime } = await open({ environment: { SAMEBIT_OPT_DISABLE: disabled } });
      const y = full(runtime, [8], 9);
      launch(kernel, { x: y, y, n: 0 }, { workgroups: 1 });
      return outcomeOf(y);
    });

    expect(await Promise.all(outcomes)).toEqual([[1], [1]]);
  });

  test("a consumer too large to bind runs after its producer, with its own numbers", async () => {
    const { runtime } = await open({ limits: { maxBindingBytes: 1024 } });
    const reverse = define((k, { x, y, n }) => y.store(k.globalId.x, x.load(n.sub(k.globalId.x))));
    const y = zeros(runtime, [256]);
    launch(reverse, { x: full(runtime, [256], 3), y, n: 255 }, { invocations: 256 });

    expect(await outcomeOf(add(cast(y, "f64"), 0.5))).toEqual([3.5]);
  });

  test("a product loop's bounds wrap as the kernel's do", async () => {
    const matrixShapes = [{ m: 8, n: 8, k: 16, operand: "i8", accumulator: "i32" }];
    const { runtime } = await open({ checking: true, capabilities: { matrixShapes } });
    const product = defineKernel(
      {
        name: "all but the last row",
        workgroupSize: [4, 4],
        parameters: { a: { input: "i8" }, b: { input: "i8" }, c: { output: "i32" }, rows: "u32" },
      },
      (k, { a, b, c, rows }) => {
        const { x, y } = k.globalId;
        k.if(y.lt(rows.add(2 ** 32 - 1)), () => {
          const total = k.variable(k.i32(0));
          k.for(4, (at) => total.set(a.load(y.mul(4).add(at)).fma(b.load(at.mul(4).add(x)), total.get())));
          c.store(y.mul(4).add(x), total.get());
        });
      },
    );
    const [ones, c] = [full(runtime, [4, 4], 1, { dtype: "i8" }), zeros(runtime, [4, 4], { dtype: "i32" })];
    const lines = [];
    runtime.policy.addReporter(({ line }) => lines.push(line));
    launch(product, { a: ones, b: ones, c, rows: 4 }, { workgroups: 1 });

    expect([...(await c.read())]).toEqual([...Array(12).fill(4), 0, 0, 0, 0]);
    expect(lines).toContainEqual(expect.stringContaining("matrix applied"));
  });

  test.each([
    ["a call in place of a branch", (k, { y, n }) => k.if(n.lt(1), y.store(0, 1)), "must be a function"],
    ["loop bounds as separate arguments", (k, { n }) => k.for(0, n, () => 0), "must be a function"],
    ["an async branch", (k, { n }) => k.if(n.lt(1), async () => await 0), "must not be async"],
    ["assigning to an element", (_, { y }) => (y[0] = 1), "not extensible"],
    ["a variable as a value", (k, { y }) => y.store(0, k.variable(k.f32(0))), ".get()"],
    ["a storage type in a cast", (_, { n }) => n.lt(1).cast("f16"), "one of f64, f32"],
    ["a storage type in a constant", (k) => k.constant("f16", 1), "one of f64, f32"],
    ["numbers as lanes", (k) => k.vector([1, 2]), "typed values"],
  ])("%s is refused", (_, body, message) => {
    expect(() => define(body)).toThrow(message);
  });

  test.each([undefined, { x: null }, { x: { in: "f32" } }, { x: { input: "f32", output: "f32" } }])(
    "the parameters %j are refused",
    (given) => {
      const options = { name: "own", workgroupSize: 8, parameters: given };
      expect(() => defineKernel(options, () => 0)).toThrow("{ input: type }");
    },
  );
});

test("a misspelt or misplaced option is refused, and never ignored", async () => {
  const { runtime } = await open();
  const data = Float32Array.of(1, 2, 3, 4);
  const x = runtime.tensor(data, [2, 2]);
  const named = defineKernel(
    { name: "sum", workgroupSize: 1, parameters: { x: { output: "f32" } } },
    () => 0,
  );

  expect(() => softmax(x, { dim: 0 })).toThrow("softmax: it has no option dim, only axis, grants");
  expect(() => sum(x, { keepdims: true })).toThrow("no option keepdims");
  expect(() => add(x, x, { axis: 0 })).toThrow("no option axis");
  expect(() => zeros(runtime, [1], { type: "f64" })).toThrow("no option type");
  expect(() => launch(named, { x }, { workgroups: 1, axis: 0 })).toThrow("no option axis");
  expect(() => runtime.tensor(data, [4], "f16")).toThrow("an object of named options");
  expect(() => runtime.tensor(data, [4], { type: "f16" })).toThrow("no option type");
  expect(() => runtime.tensor([1], "f32")).toThrow("after the data comes a shape");
  expect(() => arange(runtime, { end: 3, stpe: 2 })).toThrow("no field stpe");
  expect(() => sum(x, { axis: "0" })).toThrow(`\`axis\` is "0", and must be one whole number`);
  expect(() => cpu({ check: true })).toThrow("no option check");
  await expect(createRuntime({ backends: [cpu()], device: 0 })).rejects.toThrow("`device` is an id");
  await expect(x.to("cpu")).rejects.toThrow("expected a runtime");
});

test("an empty tensor that nothing wrote can be an operand", async () => {
  const { runtime } = await open();
  const [a, b] = [zeros(runtime, [2, 0]), zeros(runtime, [0, 1])];
  const [left, right] = [concat([a, a]), concat([b, b], { axis: 1 })];
  expect(await matmul(left, right).read()).toEqual(new Float32Array(8));
  expect(await sum(left, { axis: 1 }).read()).toEqual(new Float32Array(4));
});

test("a scope waits for any thenable, and spares what is deep in its result", async () => {
  const { runtime } = await open();
  const nested = await runtime.scope(() => {
    const x = zeros(runtime, [1]);
    const deep = () =>
      Array.from({ length: 20_000 }).reduce((inner) => [inner], new Map([[add(x, 1), "key"]]));
    return { then: (resolve, reject) => void setTimeout(1).then(deep).then(resolve, reject) };
  });
  let map = nested;
  while (Array.isArray(map)) [map] = map;
  expect(await [...map.keys()][0].read()).toEqual(Float32Array.of(1));
});
