import { examples, runExample } from "@samebit/vitest-config/docs";
import { describe, expect, test } from "vitest";
import { defineKernel, KernelError, printKernel } from "../src/index.js";
import { findUnrolling, whyUnsupported, proveNarrowings, unroll } from "../src/internal.js";

const parameters = {
  x: { input: "f32" },
  h: { input: "f16" },
  y: { output: "f32" },
  z: { output: "f16" },
  n: "u32",
};
const define = (body, options = {}) =>
  defineKernel({ name: "probe", workgroupSize: 64, parameters, ...options }, body);

function failureOf(body, options) {
  try {
    define(body, options);
  } catch (error) {
    return error;
  }
}

describe("a mistake names its cause and the user's line", () => {
  const shape = { m: 8, n: 8, k: 8, operand: "f16", accumulator: "f32" };
  test.each([
    ["must be f32, not u32", (k, { x, n }) => x.load(0).add(n)],
    ["takes f32 values, not u32", (k, { y, n }) => y.store(0, n)],
    ["x is read-only", (k, { x }) => x.store(0, 1)],
    ["-1 is not a u32", (k, { n }) => n.add(-1)],
    ["1.5 is not a u32", (k, { x }) => x.load(1.5)],
    ["sqrt takes f64 or f32", (k, { n }) => n.sqrt()],
    ["operators do not work", (k, { n }) => n + 1],
    ["break is outside any loop", (k) => k.break()],
    ["step cannot be 0", (k) => k.for({ end: 4, step: 0 }, () => {})],
    ["typed first value", (k) => k.variable(0)],
    ["atomics need an i32 or u32 array", (k, { y }) => y.atomic("add", 0, 1)],
    ["a count must be u32, not f32", (k, { x }) => x.load(0, { lanes: 4, count: x.load(0) })],
    ["no vector has 3 lanes", (k, { x }) => x.load(0, { lanes: 3 })],
    ["fragments need a subgroupSize", (k) => k.fragment("a", shape)],
    ["declare every buffer", (k) => k.input("extra", "f32")],
    ["barrier is inside a branch", (k) => k.if(k.localId.x.lt(3), () => k.barrier())],
    [
      "outside the block that made it",
      (k, { x, y, n }) => {
        let inner;
        k.if(n.gt(0), () => (inner = x.load(0)));
        y.store(0, inner);
      },
    ],
  ])("%s", (cause, body) => {
    const error = failureOf(body);
    expect(error).toBeInstanceOf(KernelError);
    expect(error.message).toContain(cause);
    expect(error.site).toMatch(/builder\.test\.ts:\d+:\d+$/);
  });

  test("a fragment's address may differ between subgroups, but not within one", () => {
    const load =
      (index) =>
      (k, { h }) =>
        k.fragment("a", shape).load(h, { index: index(k).mul(64), stride: 8 });
    expect(
      failureOf(
        load((k) => k.subgroupId),
        { subgroupSize: 8 },
      ),
    ).toBeUndefined();
    expect(
      failureOf(
        load((k) => k.localId.x),
        { subgroupSize: 8 },
      ).message,
    ).toContain("within a subgroup");
  });
});

describe("barrier uniformity", () => {
  test("allows loops and branches on scalars, workgroup ids and read-only buffers", () => {
    const body = (k, { x, n }) =>
      k.for(n.add(k.workgroupId.x), (i) => k.if(x.load(i).gt(0), () => k.barrier()));
    expect(failureOf(body)).toBeUndefined();
  });

  test("sees a break that comes after the barrier", () => {
    const body = (k, { n }) =>
      k.for(n, (i) => {
        k.barrier();
        k.if(i.eq(k.localId.x), () => k.break());
      });
    expect(failureOf(body).message).toContain("barrier");
  });

  test("sees a variable that diverges on a later trip", () => {
    const body = (k, { n }) => {
      const count = k.variable(k.u32(0));
      k.for(n, () => {
        k.if(count.get().lt(4), () => k.barrier());
        k.if(k.localId.x.eq(0), () => count.set(9));
      });
    };
    expect(failureOf(body).message).toContain("barrier");
  });
});

test("integers fold, and floats never do", () => {
  const text = printKernel(define((k, { y }) => y.store(k.u32(3).mul(4).add(0), k.f32(1).add(0))));
  expect(text).toContain("u32 = 12");
  expect(text).toMatch(/f32 = add\(/);
  expect(text).not.toContain("mul(");
});

test("a kernel that passes a limit is told which", () => {
  const limits = {
    maxWorkgroupInvocations: 64,
    maxWorkgroupSize: [64, 64, 64],
    maxWorkgroupBytes: 1024,
    maxBindings: 8,
    maxScalarBytes: 128,
    maxVectorLanes: 4,
  };
  const problem = (kernel) =>
    whyUnsupported(kernel, { limits, f64: false, subgroupSizes: [], matrixShapes: [] });
  expect(problem(define((k) => k.shared("tile", "f32", 256)))).toBeUndefined();
  expect(problem(define((k) => k.shared("tile", "f32", 257)))).toContain("1040 bytes of workgroup memory");
  expect(problem(define(() => {}, { workgroupSize: [16, 8] }))).toContain("128 invocations");
  expect(problem(define((k, { x, y }) => y.store(0, x.load(0).cast("f64").cast("f32"))))).toContain("f64");
});

describe("unrolling", () => {
  const nested = (outer, inner) =>
    define((k, { y }) => k.for(outer, (i) => k.for(inner, (j) => y.store(i.mul(100).add(j), 1))));
  const loopsLeft = (kernel) =>
    printKernel(unroll(kernel, findUnrolling(kernel))).match(/for %/g)?.length ?? 0;

  test.each([
    [1, 16, 0],
    [4, 16, 0],
    [5, 16, 1],
    [17, 17, 2],
  ])("%i by %i trips leaves %i loops", (outer, inner, left) =>
    expect(loopsLeft(nested(outer, inner))).toBe(left),
  );

  test("leaves a loop that breaks", () => {
    const kernel = define((k, { n }) => k.for(4, (i) => k.if(i.eq(n), () => k.break())));
    expect([...findUnrolling(kernel).refusals]).toEqual(["a loop has a break"]);
  });
});

test.each([
  ["a product of two f16 values", (a, b) => a.mul(b), "exact"],
  ["a difference of two f16 values", (a, b) => a.sub(b).neg(), "sum or difference"],
  ["a sum of three", (a, b) => a.add(b).add(a), undefined],
  ["a product with an f32", (a, b, x) => a.mul(x), undefined],
])("the narrowing of %s", (_, compute, proof) => {
  const kernel = define((k, { x, h, z }) => z.store(0, compute(h.load(0), h.load(1), x.load(0))));
  expect([...proveNarrowings(kernel).values()]).toEqual([proof && expect.stringContaining(proof)]);
});

test("the README's example runs", async () => {
  const [code] = examples("README.md");
  expect((await runExample(code)).stdout).toContain("fma(");
});
