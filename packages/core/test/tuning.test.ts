import { mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { rewrite } from "@samebit/kernel/internal";
import { MATMUL_GENERATOR_VERSION } from "@samebit/generators";
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import {
  add,
  createRuntime,
  digest,
  matmul,
  matmulVariant,
  openCache,
  randomNormal,
  relu,
  tune,
} from "../src/index.js";
import { SHIPPED } from "../src/devices/shipped-tuning.js";
import { checking, compiled, drivers, generated } from "./backends.js";
import { faulty } from "./faulty.js";

const root = mkdtempSync(join(tmpdir(), "tuning-"));
afterAll(() => rmSync(root, { recursive: true }));
const newCache = () => ({ SAMEBIT_CACHE_DIR: mkdtempSync(join(root, "cache-")) });

const product = { m: 40, n: 36, k: 530 };
const products = [product];
const operands = (runtime, dtype = "f32") => [
  randomNormal(runtime, [product.m, product.k], { seed: 1, dtype }),
  randomNormal(runtime, [product.k, product.n], { seed: 2, dtype }),
];
const chosen = (runtime, options) => matmulVariant(...operands(runtime), options);
const timed = ({ trials }) =>
  trials.filter(({ outcome }) => outcome === "timed").map(({ variant }) => variant);

const splitFma = (kernel) =>
  rewrite(kernel, () => (instruction, rewriter) => {
    if (instruction.operation !== "fma") return undefined;
    const [a, b, c] = instruction.operands.map((operand) => rewriter.expr(operand));
    return a.mul(b).add(c);
  });

/** The CPU plugin without its own product, where `spoil` changes the first GEMM kernels that are compiled. */
async function spoiled(spoil, { count = 1, environment = newCache(), change } = {}) {
  const { plugin, faults } = faulty(compiled.plugin, change);
  let left = count;
  faults.compile = (device, kernel, options) =>
    device.compile(
      kernel.buffers.some(({ name }) => name === "b") && left-- > 0 ? spoil(kernel) : kernel,
      options,
    );
  return { runtime: await createRuntime({ backends: [plugin], environment }), faults };
}
const reopen = async (environment, change) =>
  (await spoiled(undefined, { count: 0, environment, change })).runtime;

/** Tunes where the default gives wrong bits, so the winner is certain to be another. */
async function tunedAway(environment = newCache()) {
  await using runtime = (await spoiled(splitFma, { environment })).runtime;
  const untuned = chosen(runtime);
  const [result] = await tune(runtime, { products });
  return { environment, untuned, result, winner: chosen(runtime) };
}

describe("tune", () => {
  test.each([compiled, ...generated, ...drivers.filter(({ name }) => name !== "opencl")])(
    "changes no bit on $name",
    async (backend) => {
      const runtime = await backend.open({ environment: newCache() });
      const [a, b] = operands(runtime);
      const before = await digest(matmul(a, b));
      const steps = [];
      const [result, other] = await tune(runtime, {
        products: [product, { ...product, m: 33 }],
        onProgress: (step) => steps.push(step),
      });
      expect(other).toBeUndefined();
      expect(timed(result)).toHaveLength(result.trials.length);
      expect(steps.map(({ done, total }) => [done, total])).toEqual(
        result.trials.map((_, at) => [at, result.trials.length]),
      );
      expect(matmulVariant(a, b)).toBe(result.trials[0].variant);
      expect(await digest(matmul(a, b))).toBe(before);
    },
  );

  test.each([
    { dtype: "f64", transposeA: true },
    { dtype: "bf16", transposeB: true, batches: 2 },
    { dtype: "i8", n: 1 },
    { dtype: "u32", m: 1, transposeB: true },
  ])("finds every candidate right for %o, and frees its memory", async (extra) => {
    const runtime = await compiled.open({ environment: newCache() });
    const [result] = await tune(runtime, { products: [{ ...product, ...extra }] });
    expect(timed(result)).toHaveLength(result.trials.length);
    expect(runtime.statistics().usedBytes).toBe(0);
  });

  test("prefers the faster candidate to the default", async () => {
    const { runtime, faults } = await spoiled(undefined, { count: 0 });
    const untuned = chosen(runtime);
    let clock = 0;
    let running;
    const now = vi.spyOn(performance, "now").mockImplementation(() => clock);
    faults.submit = (device, launches) => {
      clock += launches.length * (running === untuned ? 100 : 5);
      return device.submit(launches);
    };
    const [result] = await tune(runtime, { products, onProgress: ({ variant }) => (running = variant) });
    now.mockRestore();
    expect(result.trials.at(-1).variant).toBe(untuned);
    expect(chosen(runtime)).not.toBe(untuned);
    await runtime.close();
  });

  test("passes over a candidate with wrong bits, one that stores nothing, and one that does not compile", async () => {
    const { result, untuned, winner } = await tunedAway();
    expect(result.trials.find(({ variant }) => variant === untuned).outcome).toBe("wrong");
    expect(winner).not.toBe(untuned);

    await using idle = (await spoiled((kernel) => ({ ...kernel, body: [] }), { count: Infinity })).runtime;
    await expect(tune(idle, { products })).rejects.toThrow("every result was wrong");
    await using refusing = (
      await spoiled(() => {
        throw new Error("no registers");
      })
    ).runtime;
    const [{ trials }] = await tune(refusing, { products });
    expect(trials.at(-1)).toMatchObject({
      outcome: "failed",
      reason: expect.stringContaining("no registers"),
    });
    await refusing.finish();
  });

  test("tries matrix units only under their grants, and checks them", async () => {
    const runtime = await checking.open({ environment: newCache() });
    const small = [{ m: 9, n: 5, k: 12 }];
    const grants = { "accumulation-order": "test", "operand-rounding-bf16": "test" };
    const [strict] = await tune(runtime, { products: small });
    const [granted] = await tune(runtime, { products: small, grants });
    expect(strict.trials.some(({ matrixUnits }) => matrixUnits)).toBe(false);
    const units = granted.trials.filter(({ matrixUnits }) => matrixUnits);
    expect(new Set(units.map(({ outcome }) => outcome))).toEqual(new Set(["timed"]));
    const [a, b] = [
      [9, 12],
      [12, 5],
    ].map((shape) => randomNormal(runtime, shape, { seed: 1 }));
    expect(matmulVariant(a, b, { grants, matrixUnits: true })).toBe(units[0].variant);
    expect(matmulVariant(a, b, { grants })).not.toContain("units");
  });

  test("stops at an abort, keeping the classes that were finished", async () => {
    const { runtime } = await spoiled(splitFma);
    const untuned = chosen(runtime);
    const controller = new AbortController();
    const onProgress = ({ shapeClass }) => shapeClass.includes("x8x8x8") && controller.abort();
    const search = tune(runtime, {
      products: [product, { m: 8, n: 8, k: 8 }],
      onProgress,
      signal: controller.signal,
    });
    await expect(search).rejects.toMatchObject({ name: "AbortError" });
    expect(chosen(runtime)).not.toBe(untuned);
    await runtime.close();
  });

  test.each([undefined, [{ m: 1, n: 1 }], [{ ...product, k: 0 }], [{ ...product, dtype: "bool" }], [null]])(
    "refuses %j",
    async (...given) => {
      await expect(tune(await compiled.open(), { products: given[0] && given })).rejects.toMatchObject({
        code: "invalid-argument",
      });
    },
  );
});

describe("the table", () => {
  const choiceIn = async (environment, change, options) => {
    await using runtime = await reopen(environment, change);
    return chosen(runtime, options);
  };

  test("serves the same device, driver, limits and policy, and nothing else", async () => {
    const { environment, untuned, winner } = await tunedAway();
    expect(await choiceIn(environment)).toBe(winner);
    expect(await choiceIn(environment, (was) => ({ ...was, driver: "newer" }))).toBe(untuned);
    expect(await choiceIn({ ...environment, SAMEBIT_MIN_SPEC: "1" })).toBe(untuned);
    expect(await choiceIn(environment, undefined, { grants: { "fast-math": "test" } })).toBe(untuned);
    expect(await choiceIn({ ...environment, SAMEBIT_DISK_CACHE: "0" })).toBe(untuned);
  });

  test("survives a damaged file, and contents that make no sense", async () => {
    const { environment, untuned } = await tunedAway();
    const folder = environment.SAMEBIT_CACHE_DIR;
    const files = readdirSync(folder, { recursive: true }).map((name) => join(folder, name));
    for (const file of files.filter((path) => statSync(path).isFile())) writeFileSync(file, "damaged");
    expect(await choiceIn(environment)).toBe(untuned);

    await using runtime = await reopen(environment);
    const { tuning, host } = runtime.engine;
    const key = "f32-1x64x64x1024-nn granted=;restricted=";
    const entries = [{ ranking: ["gone"], wrong: [untuned] }, { ranking: 3 }, null];
    for (const text of ["{", "null", ...entries.map((entry) => JSON.stringify({ [key]: entry }))]) {
      vi.spyOn(host.cache, "get").mockResolvedValueOnce(new TextEncoder().encode(text));
      await tuning.load();
      expect(chosen(runtime)).toBe(untuned);
    }
  });

  test("SAMEBIT_PRECOMPILED=0 ignores imported bundles and shipped tables", async () => {
    const { environment, untuned, winner, result } = await tunedAway();
    const [bundle, elsewhere] = [join(root, "tuned.bundle"), newCache()];
    await openCache({ environment }).exportBundle(bundle);
    await openCache({ environment: elsewhere }).importBundle(bundle);
    expect(await choiceIn(elsewhere)).toBe(winner);
    expect(await choiceIn({ ...elsewhere, SAMEBIT_PRECOMPILED: "0" })).toBe(untuned);

    const table = {
      name: "shipped",
      driver: "1",
      generator: MATMUL_GENERATOR_VERSION,
      winners: { [result.shapeClass]: winner },
    };
    SHIPPED.push(table, { ...table, driver: "0", generator: 0 });
    onTestFinished(() => void SHIPPED.splice(-2));
    const named = (driver) => (was) => ({ ...was, name: "shipped", driver });
    expect(await choiceIn(newCache(), named("1"))).toBe(winner);
    expect(await choiceIn(newCache(), named("0"))).toBe(untuned);
    expect(await choiceIn({ ...newCache(), SAMEBIT_PRECOMPILED: "0" }, named("1"))).toBe(untuned);
  });

  test("SAMEBIT_CACHE_MAX_MB evicts it once newer entries fill the cache", async () => {
    const { environment, untuned, winner } = await tunedAway();
    async function fill(megabytes) {
      const cache = openCache({ environment: { ...environment, SAMEBIT_CACHE_MAX_MB: megabytes } });
      for (const id of "abc")
        await cache.put({ kind: "filler", fields: { id, megabytes } }, new Uint8Array(600_000));
    }
    await fill("8");
    expect(await choiceIn(environment)).toBe(winner);
    await fill("1");
    expect(await choiceIn(environment)).toBe(untuned);
  });
});

describe("where arithmetic is unspecified", () => {
  const unspecified = (was) => ({ ...was, specifiedArithmetic: false });
  const likeGpu = (was) => ({ ...unspecified(was), serialLanes: undefined });
  /** `s + a·b` with the sum first moved to a distance and back, as a compiler that reassociates may leave it. */
  const regroup = (kernel) =>
    rewrite(kernel, () => (instruction, rewriter) => {
      if (instruction.operation !== "fma") return undefined;
      const [a, b, c] = instruction.operands.map((operand) => rewriter.expr(operand));
      return a.fma(b, c.add(a)).sub(a);
    });
  const fused = (a, b) => relu(add(matmul(a, b, { alpha: 2 }), 0.5));

  test.each([
    ["a split fma", splitFma, unspecified, matmul, "f32"],
    ["a split fma under an epilogue", splitFma, likeGpu, fused, "f32"],
    ["a regrouped sum that is narrowed", regroup, likeGpu, matmul, "bf16"],
  ])(
    "%s is an error that is remembered, and a sound kernel is checked once",
    async (_, spoil, change, compute, dtype) => {
      const runOn = (runtime) => runtime.scope(() => compute(...operands(runtime, dtype))).read();
      await using unsound = (await spoiled(spoil, { change })).runtime;
      const refusal = { code: "unsupported", message: expect.stringContaining("known answer") };
      await expect(runOn(unsound)).rejects.toMatchObject(refusal);
      // Only the first compile is spoiled, so a second one would pass.
      await expect(runOn(unsound)).rejects.toMatchObject(refusal);

      const { runtime, faults } = await spoiled(spoil, { count: 0, change });
      const run = () => runOn(runtime);
      expect(await run()).toEqual(await runOn(await compiled.open()));

      let submissions = 0;
      faults.submit = (device, launches) => (submissions++, device.submit(launches));
      await run();
      expect(submissions).toBe(1);
      await runtime.close();
    },
  );

  test.each([
    [{ SAMEBIT_GEMM_TILE: "32x32" }, { transposeA: true }],
    [{ SAMEBIT_GEMM_TILE: "16x16" }, { transposeB: true, dtype: "f16", batches: 2 }],
    [{}, { m: 1, transposeB: true }],
    [{}, { m: 1 }],
  ])("a GPU's sound kernels pass, under %j for %j", async (forced, extra) => {
    await using runtime = await reopen({ ...newCache(), ...forced }, (was) => ({
      ...likeGpu(was),
      kind: "discrete-gpu",
    }));
    const [result] = await tune(runtime, { products: [{ ...product, k: 36, ...extra }] });
    expect(result.trials.filter(({ outcome }) => outcome !== "timed")).toEqual([]);
  });

  test("fast-math needs no check", async () => {
    await using runtime = (await spoiled(splitFma, { change: unspecified })).runtime;
    expect(await matmul(...operands(runtime), { grants: { "fast-math": "test" } }).read()).toHaveLength(
      40 * 36,
    );
  });
});
