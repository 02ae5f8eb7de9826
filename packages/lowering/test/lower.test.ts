// What lowering leaves in a kernel, and what it leaves out.

import { buildKernel } from "@samebit/kernel/internal";
import { someInstruction, walk } from "@samebit/kernel/ir";
import { expect, test } from "vitest";
import { lower } from "../src/index.js";

const SOUND = { fusedFma: true, subnormals: true, f64: true };

function lowered(kernel, { arithmetic, options, ...capabilities } = {}) {
  const target = {
    capabilities: { narrowStorage: [], exactOperations: [], fastOperations: [], ...capabilities },
    arithmetic: { ...SOUND, ...arithmetic },
  };
  return lower(kernel, target, { math: "strict", subnormals: "device", ...options });
}

/** Each operation's name, and each other instruction's kind. */
function contents(block) {
  const names = [];
  walk(block, (step) => names.push(step.kind === "operation" ? step.operation : step.kind));
  return names;
}

const mapping = (map, element = "f32") =>
  buildKernel({ name: "map", workgroupSize: 1 }, (k) => {
    const cells = k.output("cells", element);
    cells.store(0, map(cells.load(k.scalar("at", "u32"))));
  });

test("a kernel that needs nothing is not rebuilt", () => {
  const kernel = mapping((x) => x.fma(x, 1).div(3));
  expect(lowered(kernel, { exactOperations: ["div"] })).toBe(kernel);
});

test("a device sees a count only for a type that it lists and stores", () => {
  const keepsCount = (element, capabilities) => {
    const kernel = buildKernel({ name: "edge", workgroupSize: 1 }, (k) => {
      const [cells, count] = [k.output("cells", element), k.scalar("count", "u32")];
      cells.store(4, cells.load(0, { lanes: 4, count }), { count });
    });
    return someInstruction(lowered(kernel, capabilities).body, ({ count }) => count !== undefined);
  };
  expect(keepsCount("f32", {})).toBe(false);
  expect(keepsCount("f32", { maskedAccess: ["u32"] })).toBe(false);
  expect(keepsCount("f32", { maskedAccess: ["f32"] })).toBe(true);
  expect(keepsCount("i8", { maskedAccess: ["i8", "u32"] })).toBe(false);
  expect(keepsCount("i8", { maskedAccess: ["i8"], narrowStorage: ["i8"] })).toBe(true);
});

test("a running sum of fma gets no pins where a known answer checks it, or under fast math", () => {
  const kernel = buildKernel({ name: "dot", workgroupSize: 1 }, (k) => {
    const [a, sum] = [k.input("a", "f32"), k.variable(k.f32(0))];
    k.for(64, (at) => sum.set(a.load(at).fma(a.load(1), a.load(2).fma(a.load(3), sum.get()))));
    k.output("out", "f32").store(0, sum.get());
  });
  const loopOf = ({ body }) => contents(body.filter(({ kind }) => kind === "for"));
  const loopWith = (options) => loopOf(lowered(kernel, { arithmetic: { rearranges: true }, options }));
  expect(loopWith({ hasKnownAnswer: true })).toEqual(loopOf(kernel));
  expect(loopWith({ math: "fast" })).toEqual(loopOf(kernel));
  expect(loopWith({})).not.toEqual(loopOf(kernel));
});

test("a known answer leaves the pins of an epilogue's fma", () => {
  const kernel = mapping((x) => x.fma(x, x));
  const pinnedWith = (options) => lowered(kernel, { arithmetic: { rearranges: true }, options });
  expect(pinnedWith({ hasKnownAnswer: true })).toEqual(pinnedWith({}));
});

test("one scalar word is appended, however many passes need it", () => {
  const kernel = mapping((x) => x.mul(3), "f16");
  const { scalars } = lowered(kernel, { exactOperations: ["narrowF16"], arithmetic: { rearranges: true } });
  expect(scalars).toEqual([...kernel.scalars, { name: "opaque zero", type: "u32" }]);
});

test("a native narrowing is guarded unless the caller waives that one", () => {
  const kernel = mapping((x) => x.mul(3), "f16");
  const native = { exactOperations: ["widenF16", "narrowF16"], narrowStorage: ["f16"] };
  const narrowing = kernel.body.find(({ operation }) => operation === "narrowF16");
  expect(contents(lowered(kernel, native).body).join()).toMatch(/mul,bitcast,scalar,add,bitcast,narrowF16/);
  expect(lowered(kernel, { ...native, options: { guardNarrowing: (step) => step !== narrowing } })).toBe(
    kernel,
  );
});

test("the device's approximations and split fma are used under fast math alone, and never for f64", () => {
  const device = { exactOperations: ["exp"], fastOperations: ["exp"], arithmetic: { fusedFma: false } };
  const fast = { ...device, options: { math: "fast" } };
  const map = (x) => x.exp().fma(x, x);
  const kernel = mapping(map);
  expect(lowered(kernel, fast)).toBe(kernel);
  expect(contents(lowered(kernel, device).body)).not.toContain("exp");
  expect(contents(lowered(kernel, device).body)).not.toContain("fma");
  expect(contents(lowered(mapping(map, "f64"), fast).body)).not.toContain("exp");
});

test.each(["exp", "log", "tanh", "erf", "erfc", "expm1", "log1p"])(
  "%s has no branch, even where subnormals are emulated",
  (name) => {
    const flushing = { arithmetic: { subnormals: false }, options: { subnormals: "exact" } };
    expect(
      contents(
        lowered(
          mapping((x) => x.apply(name)),
          flushing,
        ).body,
      ),
    ).not.toContain("if");
  },
);

test("a function's lanes share one copy of its emulated fma, unless loops are rationed", () => {
  const kernel = mapping((x) => x.splat(4).exp());
  const has = (arithmetic) => contents(lowered(kernel, { arithmetic }).body).includes("for");
  expect([{ fusedFma: false }, { fusedFma: false, maxLoopIterations: 9 }, {}].map(has)).toEqual([
    true,
    false,
    false,
  ]);
});

test("aligned vectors are stored as whole words, and an array that fragments touch is not packed", () => {
  const shape = { m: 8, n: 8, k: 8, operand: "f16", accumulator: "f32" };
  const kernel = buildKernel({ name: "stage", workgroupSize: 8, subgroupSize: 8 }, (k) => {
    const [source, tile, odd] = [
      k.output("source", "f16"),
      k.shared("tile", "f16", 64),
      k.shared("odd", "i8", 9),
    ];
    source.store(4, source.load(0, { lanes: 4, aligned: true }), { aligned: true });
    odd.store(0, k.i32(1).splat(4), { aligned: true });
    k.fragment("a", shape).load(tile, { index: 0, stride: 8 });
  });
  const { buffers, workgroupArrays, body } = lowered(kernel);
  expect(buffers).toMatchObject([{ element: "u32" }]);
  expect(workgroupArrays).toMatchObject([
    { element: "f16", length: 64 },
    { element: "u32", length: 3 },
  ]);
  expect(contents(body)).not.toContain("atomic");
});
