import { describe, expect, test } from "vitest";
import * as samebit from "../src/index.js";
import { backends, checking, compiled, drivers, everyDriver } from "./backends.js";

const {
  add,
  cast,
  defineKernel,
  exp,
  gelu,
  kernelSource,
  launch,
  matmul,
  multiply,
  randomUniform,
  relu,
  transpose,
  zeros,
} = samebit;
const vulkan = drivers.find(({ name }) => name === "vulkan");
const opencl = everyDriver.find(({ name }) => name === "opencl");

async function explained(backend, environment = {}) {
  const lines = [];
  const runtime = await backend.open({
    environment: { SAMEBIT_EXPLAIN: "1", ...environment },
    log: (line) => lines.push(line),
  });
  const about = (optimisation) =>
    lines
      .map((line) => line.split(" "))
      .filter((fields) => fields[3] === optimisation)
      .map(([, kernel, , , ...rest]) => `${kernel} ${rest.join(" ")}`);
  return { runtime, about, lines };
}

/** What the runtime's counters gain while `work` runs to its end. */
async function counted(runtime, work) {
  await runtime.finish();
  const before = runtime.statistics();
  const result = work();
  await runtime.finish();
  const after = runtime.statistics();
  return {
    result,
    ...Object.fromEntries(Object.keys(after).map((name) => [name, after[name] - before[name]])),
  };
}

const random = (runtime, shape, seed, dtype = "f32") => randomUniform(runtime, shape, { seed, dtype });
const perElement = (name, parameters, body) =>
  defineKernel({ name, workgroupSize: 4, parameters }, (k, given) => body(k, given, k.globalId.x));
const floats = { x: { input: "f32" }, y: { output: "f32" } };

describe("window", () => {
  test.each([
    [{}, 1, "applied exact"],
    [{ SAMEBIT_BATCH: "4" }, 3, "applied exact"],
    [{ SAMEBIT_OPT_DISABLE: "window" }, 10, "refused disabled by SAMEBIT_OPT_DISABLE"],
    [{ SAMEBIT_EAGER: "1" }, 10, "refused SAMEBIT_EAGER is set"],
  ])("under %o, ten independent launches take %i submissions", async (environment, submissions, outcome) => {
    const { runtime, about } = await explained(compiled, environment);
    const x = runtime.tensor(Float32Array.of(1, 2));
    const counts = await counted(runtime, () => Array.from({ length: 10 }, (_, at) => add(x, at)));
    expect(counts).toMatchObject({ launchesSubmitted: 10, launchesIssued: 10, submissions });
    expect(about("window")).toEqual([`add ${outcome}`]);
  });

  test("launches that are independent are put side by side", async () => {
    const { runtime, lines } = await explained(compiled, {
      SAMEBIT_DEBUG: "dispatch",
      SAMEBIT_OPT_DISABLE: "epilogue",
    });
    const x = runtime.tensor(Float32Array.of(1, 2));
    await counted(runtime, () => [exp(relu(x)), exp(relu(x))]);
    expect(lines.filter((line) => line.includes("dispatch")).map((line) => line.split(" ")[3])).toEqual([
      "relu",
      "relu",
      "exp",
      "exp",
    ]);
  });
});

describe("epilogue", () => {
  test.each(backends)(
    "on $name, bias and activation add no dispatch, and a held product stays readable",
    async (backend) => {
      const runtime = await backend.open();
      const [x, w, bias] = [[9, 20], [20, 13], [13]].map((shape, seed) =>
        runtime.tensor(
          Float32Array.from({ length: shape.reduce((a, b) => a * b) }, (_, at) => Math.sin(at + seed)),
          shape,
        ),
      );
      // The first product may also pack an operand, which is then kept.
      await runtime.scope(() => matmul(x, w).read());
      const alone = await counted(runtime, () => matmul(x, w));
      const fused = await counted(runtime, () =>
        runtime.scope(() => [matmul(x, w)].flatMap((product) => [product, gelu(add(product, bias))])),
      );
      expect(fused).toMatchObject({
        launchesSubmitted: 3,
        launchesIssued: alone.launchesIssued,
        usedBytes: 2 * alone.usedBytes,
      });
      expect(await fused.result[0].read()).toEqual(await alone.result.read());
      expect(await fused.result[1].read()).toEqual(await gelu(add(alone.result, bias)).read());
    },
  );

  test("users' kernels fuse as producers and as consumers", async () => {
    const { runtime, about } = await explained(compiled);
    const producer = perElement("p", floats, (k, { x, y }, i) => y.store(i, x.load(i.xor(1))));
    const consumer = perElement("c", floats, (k, { x, y }, i) => y.store(i, y.load(i).add(x.load(i))));
    const [x, y] = [runtime.tensor(Float32Array.of(1, 2, 3, 4)), runtime.tensor(new Float32Array(4))];
    const counts = await counted(runtime, () => {
      launch(producer, { x, y }, { workgroups: 1 });
      launch(consumer, { x, y }, { workgroups: 1 });
      return multiply(y, 10);
    });
    expect(counts.launchesIssued).toBe(1);
    expect([...(await counts.result.read())]).toEqual([30, 30, 70, 70]);
    expect(about("epilogue")).toEqual(["p+c+multiply applied exact"]);
  });

  test("a consumer that reads across the producer is refused, with the reason", async () => {
    const { runtime, about } = await explained(compiled);
    await exp(transpose(relu(runtime.tensor(new Float32Array(4), [2, 2])))).read();
    expect(about("epilogue")).toEqual([
      "relu+exp refused the consumer does not read each element where the producer stores it",
    ]);
  });
});

describe("grants", () => {
  const near = 1 + 2 ** -12;
  const contraction = { grants: { "cross-kernel-contraction": "one rounding is closer" } };
  const residue = async (runtime, first, second) => {
    const x = runtime.tensor(Float32Array.of(near));
    return (await add(multiply(x, x, first), -(1 + 2 ** -11), second).read())[0];
  };

  test.each(backends)("on $name, cross-kernel-contraction needs both members to have it", async (backend) => {
    const runtime = await backend.open();
    expect(await residue(runtime)).toBe(0);
    expect(await residue(runtime, contraction)).toBe(0);
    expect(await residue(runtime, contraction, contraction)).toBe(2 ** -24);
  });

  test("they hold for a kernel or a runtime, from the call after the grant until they are revoked", async () => {
    const { runtime, about } = await explained(compiled);
    runtime.policy.grant("cross-kernel-contraction", { reason: "first", kernel: "multiply" });
    expect(await residue(runtime)).toBe(0);
    const x = runtime.tensor(Float32Array.of(near));
    const queued = add(multiply(x, x), -(1 + 2 ** -11));
    runtime.policy.grant("cross-kernel-contraction", { reason: "second" });
    expect([(await queued.read())[0], await residue(runtime)]).toEqual([0, 2 ** -24]);
    expect(about("epilogue")).toContain(
      'multiply+add applied granted=cross-kernel-contraction reason="first; second"',
    );
    runtime.policy.restrict("cross-kernel-contraction");
    expect(await residue(runtime)).toBe(0);
  });

  test.runIf(vulkan)(
    "fast-math takes the device's own functions, unless the environment revokes it",
    async () => {
      const results = [];
      for (const environment of [{}, { SAMEBIT_OPT_DISABLE: "fast-math" }]) {
        const runtime = await vulkan.open({ environment });
        const x = multiply(random(runtime, [999], 1), 20);
        await runtime.finish();
        results.push(await exp(x).read(), await exp(x, { grants: { "fast-math": "a plot" } }).read());
      }
      const [exact, fast, , revoked] = results;
      expect(fast).not.toEqual(exact);
      expect(fast.every((value, at) => Math.abs(value / exact[at] - 1) < 1e-5)).toBe(true);
      expect(revoked).toEqual(exact);
    },
  );
});

describe.runIf(opencl)("narrowing-proof", () => {
  const halves = { x: { input: "f16" }, y: { output: "f16" } };
  const sum = perElement("sum", halves, (k, { x, y }, i) => y.store(i, x.load(0).add(x.load(i))));
  const scaled = perElement("scaled", halves, (k, { x, y }, i) => y.store(i, x.load(0).mul(0.3)));
  const single = { grants: { "single-rounding": "either is fine" } };
  // The guard passes the value through integer arithmetic before it is narrowed.
  const isGuarded = (source) => /= as_float\(/.test(source);

  test("drops the guard by proof, or under single-rounding, and otherwise keeps it", async () => {
    const { runtime, about } = await explained(opencl);
    const strict = await opencl.open({ environment: { SAMEBIT_OPT_DISABLE: "narrowing-proof" } });
    const sources = [
      kernelSource(runtime, sum),
      kernelSource(strict, sum),
      kernelSource(runtime, scaled),
      kernelSource(runtime, scaled, single),
    ];
    expect(sources.map(isGuarded)).toEqual([false, true, true, false]);

    const x = runtime.tensor([1, 2, 3, 4], [4], { dtype: "f16" });
    for (const [kernel, options] of [[sum], [scaled], [scaled, single]])
      launch(kernel, { x, y: zeros(runtime, [4], { dtype: "f16" }) }, { workgroups: 1, ...options });
    await runtime.finish();
    expect(about("narrowing-proof")).toEqual([
      "sum applied proof=the value is a sum or difference of two f16 values",
      "scaled refused grant-missing single-rounding",
      'scaled applied granted=single-rounding reason="either is fine" lowering="unguarded f16 conversion"',
    ]);
  });
});

test("unroll takes a constant loop out of the source, unless it is disabled", async () => {
  const taps = perElement("taps", floats, (k, { y }, i) =>
    k.for(5, (tap) => y.store(i, y.load(i).add(tap.cast("f32")))),
  );
  const [on, off] = [await explained(checking), await explained(checking, { SAMEBIT_OPT_DISABLE: "unroll" })];
  expect([on, off].map(({ runtime }) => /\bfor\b/.test(kernelSource(runtime, taps)))).toEqual([false, true]);
  expect([...on.about("unroll"), ...off.about("unroll")]).toEqual([
    "taps applied exact",
    "taps refused disabled by SAMEBIT_OPT_DISABLE",
  ]);
});

describe.each([checking, vulkan].filter(Boolean))(
  "users' kernels on the matrix units of $name",
  (backend) => {
    const [m, n, depth] = [11, 13, 40];
    const order = { "accumulation-order": "a test" };
    const productLoop = (operand, result, finish = (sum) => sum) => {
      const parameters = {
        a: { input: operand },
        b: { input: operand },
        c: { output: result },
        m: "u32",
        n: "u32",
        depth: "u32",
      };
      return defineKernel(
        { name: "gemm", workgroupSize: [4, 4], parameters },
        (k, { a, b, c, m, n, depth }) => {
          const { x: column, y: row } = k.globalId;
          k.if(row.lt(m).and(column.lt(n)), () => {
            const sum = k.variable(k.constant(result, 0));
            k.for(depth, (at) =>
              sum.set(sum.get().add(a.load(row.mul(depth).add(at)).mul(b.load(column.mul(depth).add(at))))),
            );
            c.store(row.mul(n).add(column), finish(sum.get()));
          });
        },
      );
    };

    /** Small integers, so that every order of addition gives the same sums. */
    async function check(runtime, kernel, grants, sign = 1) {
      const {
        a: { input },
        c: { output },
      } = kernel.parameters;
      const values = (count, step) => Array.from({ length: count }, (_, at) => ((at * step) % 15) - 7);
      const [a, b] = [values(m * depth, 4), values(n * depth, 7)];
      const c = runtime.tensor(Array(m * n).fill(0), [m, n], { dtype: output });
      const tensors = {
        a: runtime.tensor(a, [m, depth], { dtype: input }),
        b: runtime.tensor(b, [n, depth], { dtype: input }),
        c,
      };
      launch(kernel, { ...tensors, m, n, depth }, { invocations: [n, m], grants });
      const dot = (row, column) =>
        a
          .slice(row * depth, (row + 1) * depth)
          .reduce((sum, value, at) => sum + value * b[column * depth + at], 0);
      expect([...(await c.read())].map((value) => value + 0)).toEqual(
        Array.from({ length: m * n }, (_, at) => sign * dot(Math.floor(at / n), at % n) + 0),
      );
    }

    test("a plain loop is rewritten with consent, and otherwise the explanation says why not", async () => {
      const { runtime, about, lines } = await explained(backend, { SAMEBIT_DEBUG: "dispatch" });
      const variants = () => lines.filter((line) => line.includes("variant=")).length;
      const consent = { ...order, "automatic-float-rewrite": "a test" };
      await check(runtime, productLoop("f16", "f32"), order);
      await check(
        runtime,
        productLoop("f16", "f32", (sum) => sum.neg()),
        consent,
        -1,
      );
      expect(variants()).toBe(0);
      await check(runtime, productLoop("f16", "f32"), consent);
      await check(runtime, productLoop("i8", "i32"));
      await check(runtime, productLoop("i32", "i32"));
      expect(variants()).toBeGreaterThanOrEqual(2);
      expect(about("matrix")).toEqual([
        "gemm refused grant-missing automatic-float-rewrite",
        expect.stringContaining("gemm refused the stored value is not the plain sum"),
        expect.stringContaining("gemm applied granted=accumulation-order,automatic-float-rewrite"),
        "gemm applied exact",
        expect.stringContaining("gemm refused another kernel is preferred"),
      ]);
    });

    test("fragments are behind the gate", async () => {
      const runtime = await backend.open();
      const {
        matrixShapes,
        subgroupSizes: [subgroupSize],
      } = runtime.device.capabilities;
      const shape = matrixShapes.find(({ operand }) => operand === "f16");
      const parameters = { ones: { input: "f16" }, c: { output: "f32" } };
      const tile = defineKernel(
        { name: "tile", workgroupSize: subgroupSize, subgroupSize, parameters },
        (k, { ones, c }) => {
          const [a, b, sum] = ["a", "b", "accumulator"].map((use) => k.fragment(use, shape));
          for (const fragment of [a, b]) fragment.load(ones, { index: 0, stride: 32 });
          sum.multiplyAdd(a, b);
          sum.store(c, { index: 0, stride: shape.n });
        },
      );
      const tensors = {
        ones: cast(add(zeros(runtime, [32, 32]), 1), "f16"),
        c: zeros(runtime, [shape.m, shape.n]),
      };
      expect(() => launch(tile, tensors, { workgroups: 1 })).toThrow(/needs the grant accumulation-order/);
      launch(tile, tensors, { workgroups: 1, grants: order });
      expect(new Set(await tensors.c.read())).toEqual(new Set([shape.k]));
      runtime.policy.restrict("accumulation-order", { source: "SAMEBIT_OPT_DISABLE" });
      expect(() => launch(tile, tensors, { workgroups: 1, grants: order })).toThrow(samebit.GateError);
    });
  },
);
