import { describe, expect, test } from "vitest";
import { defineKernel, digest, kernelSource, launch, slice, transpose, zeros } from "../src/index.js";
import { backends, checking, compiled, drivers, generated } from "./backends.js";

const counting = (length, from = 0) => Float32Array.from({ length }, (_, at) => from + at);
const copying = { x: { input: "f32" }, y: { output: "f32" } };

const reverse = defineKernel({ name: "reverse", workgroupSize: 8, parameters: copying }, (k, { x, y }) => {
  const tile = k.shared("tile", "f32", 8);
  tile.store(k.localId.x, x.load(k.globalId.x));
  k.barrier();
  y.store(k.globalId.x, tile.load(k.u32(7).sub(k.localId.x)));
});

const shifted = defineKernel(
  { name: "shifted", workgroupSize: 4, parameters: { ...copying, by: "i32" } },
  (k, { x, y, by }) => {
    const at = k.globalId.x.cast("i32");
    y.store(at, x.load(at.add(by)));
  },
);

describe.each(backends)("$name", (backend) => {
  test("shared memory, barriers, loops and atomics", async () => {
    const runtime = await backend.open();
    const y = zeros(runtime, [16]);
    launch(reverse, { x: runtime.tensor(counting(16)), y }, { workgroups: 2 });
    expect([...(await y.read())]).toEqual([7, 6, 5, 4, 3, 2, 1, 0, 15, 14, 13, 12, 11, 10, 9, 8]);

    const parameters = { values: { input: "i8" }, bins: { output: "u32" }, n: "u32" };
    const histogram = defineKernel(
      { name: "histogram", workgroupSize: 16, parameters },
      (k, { values, bins, n }) => {
        k.for({ start: k.globalId.x, end: n, step: 64 }, (at) =>
          bins.atomic("add", values.load(at).abs(), 1),
        );
      },
    );
    const values = runtime.tensor(Int8Array.from({ length: 1001 }, (_, at) => (at % 5) - 2));
    const bins = zeros(runtime, [3], { dtype: "u32" });
    launch(histogram, { values, bins, n: 1001 }, { invocations: 64 });
    expect([...(await bins.read())]).toEqual([200, 400, 401]);
  });

  test("views are seen as dense, and an input that is also the output is read as it was", async () => {
    const runtime = await backend.open();
    const whole = runtime.tensor(counting(12));
    launch(
      reverse,
      { x: transpose(runtime.tensor(counting(8), [2, 4])), y: slice(whole, { start: 3, end: 11 }) },
      { workgroups: 1 },
    );
    expect([...(await whole.read())]).toEqual([0, 1, 2, 7, 3, 6, 2, 5, 1, 4, 0, 11]);
    launch(shifted, { x: whole, y: slice(whole, { start: 1, end: 9 }), by: 0 }, { invocations: 8 });
    expect([...(await whole.read())]).toEqual([0, 0, 1, 2, 7, 3, 6, 2, 5, 4, 0, 11]);
  });

  test("every edge of integer arithmetic and conversion has its one result", async () => {
    const runtime = await backend.open();
    const parameters = { x: { input: "f32" }, out: { output: "i32" }, least: "i32", zero: "i32" };
    const edges = defineKernel(
      { name: "edges", workgroupSize: 1, parameters },
      (k, { x, out, least, zero }) => {
        const integers = [
          least.div(zero),
          least.rem(zero),
          least.div(zero.sub(1)),
          least.rem(zero.sub(1)),
          least.shr(zero.add(33)),
        ];
        const converted = [0, 1, 2, 3].map((at) => x.load(at).cast("i32"));
        const nanBits = x.load(1).mul(0).bitcast("i32");
        [...integers, ...converted, nanBits].forEach((value, at) => out.store(at, value));
      },
    );
    const out = zeros(runtime, [10], { dtype: "i32" });
    launch(
      edges,
      { x: runtime.tensor(Float32Array.of(NaN, Infinity, -3e9, -2.9)), out, least: -(2 ** 31), zero: 0 },
      { workgroups: 1 },
    );
    expect([...(await out.read())]).toEqual([
      0,
      0,
      -(2 ** 31),
      0,
      -(2 ** 30),
      0,
      2 ** 31 - 1,
      -(2 ** 31),
      -2,
      0x7fc00000,
    ]);
  });

  test("any name is safe, and more scalars and workgroups than the device takes just work", async () => {
    const runtime = await backend.open({ environment: { SAMEBIT_MIN_SPEC: "1" } });
    const names = Array.from({ length: 40 }, (_, at) => `*/ #error ${at}\n`);
    const parameters = {
      "void main": { output: "u32" },
      ...Object.fromEntries(names.map((name) => [name, "u32"])),
    };
    const kernel = defineKernel({ name: 'fn "\\\n*/ 💥', workgroupSize: 1, parameters }, (k, given) => {
      const at = k.workgroupId.y;
      given["void main"].store(
        at,
        names.reduce((sum, name) => sum.add(given[name]), at),
      );
    });
    const out = zeros(runtime, [70_000], { dtype: "u32" });
    launch(
      kernel,
      { "void main": out, ...Object.fromEntries(names.map((name, at) => [name, at])) },
      { workgroups: [1, 70_000] },
    );
    expect((await out.read()).findIndex((value, at) => value !== at + 780)).toBe(-1);
    expect(kernelSource(runtime, reverse).length).toBeGreaterThan(100);
  });
});

test.each([compiled, ...generated, ...drivers])(
  "out of range, $name loads zero and stores nothing",
  async (backend) => {
    const runtime = await backend.open();
    const [source, whole] = [runtime.tensor(counting(8, 1)), runtime.tensor(counting(8, 50))];
    launch(
      shifted,
      { x: slice(source, { start: 1, end: 4 }), y: slice(whole, { start: 1, end: 7 }), by: -1 },
      { invocations: 4096 },
    );
    expect([...(await whole.read())]).toEqual([50, 0, 2, 3, 4, 0, 0, 57]);
  },
);

test.each([compiled, ...drivers])(
  "on $name, only the lanes below a count need be in range",
  async (backend) => {
    const runtime = await backend.open();
    const parameters = { ...copying, at: "u32", count: "u32" };
    const edge = defineKernel({ name: "edge", workgroupSize: 1, parameters }, (_, { x, y, at, count }) => {
      const vector = x.load(at, { lanes: 4, count });
      y.store(0, vector);
      y.store(at, vector.add(10), { count });
    });
    async function stored(at, count) {
      const [source, whole] = [runtime.tensor(counting(9, 1)), runtime.tensor(counting(9, 50))];
      const [x, y] = [source, whole].map((tensor) => slice(tensor, { start: 1, end: 7 }));
      launch(edge, { x, y, at, count }, { workgroups: 1 });
      return [...(await whole.read())];
    }
    expect(await stored(4, 2)).toEqual([50, 6, 7, 0, 0, 16, 17, 57, 58]);
    expect(await stored(2, 2 ** 32 - 1)).toEqual([50, 4, 5, 14, 15, 16, 17, 57, 58]);
    const untouched = [50, 0, 0, 0, 0, 55, 56, 57, 58];
    for (const count of [0, 3, 2 ** 32 - 1]) expect(await stored(4, count)).toEqual(untouched);
  },
);

test.each(backends)(
  "a loop makes every trip below its end, and is never endless, on $name",
  async (backend) => {
    const runtime = await backend.open();
    const parameters = { y: { output: "u32" }, start: "u32", end: "u32", step: "u32" };
    const walk = defineKernel({ name: "walk", workgroupSize: 1, parameters }, (k, { y, ...range }) => {
      k.for(range, (index) => {
        k.if(y.atomic("add", 0, 1).eq(9), () => k.break());
        y.store(1, index);
      });
      k.for({ end: 2 ** 32 - 1, step: 2 ** 30 }, () => void y.atomic("add", 2, 1));
    });
    async function tripsAndLast(start, end, step) {
      const y = zeros(runtime, [3], { dtype: "u32" });
      launch(walk, { y, start, end, step }, { workgroups: 1 });
      return [...(await y.read())];
    }
    expect(await tripsAndLast(5, 10, 0)).toEqual([0, 0, 4]);
    expect(await tripsAndLast(10, 10, 1)).toEqual([0, 0, 4]);
    expect(await tripsAndLast(5, 10, 2 ** 32 - 1)).toEqual([1, 5, 4]);
    expect(await tripsAndLast(2 ** 32 - 10, 2 ** 32 - 1, 4)).toEqual([3, 2 ** 32 - 2, 4]);
    expect(await tripsAndLast(1, 100, 2)).toEqual([10, 17, 4]);
  },
);

test.each([
  [(k) => k.barrier({ buffer: true }), "only buffers"],
  [(k) => k.for({ end: 4, stride: 2 }, () => undefined), "only start, end, step"],
  [(_, { x }) => x.load(0, 4), "only lanes, aligned"],
  [(_, { y }) => y.store(0, 1, { align: true }), "only aligned"],
  [(k) => k.vector(k.f32(1), k.f32(2)), "in an array"],
])("the builder refuses a mistaken option: %s", (body, message) => {
  expect(() => defineKernel({ name: "slip", workgroupSize: 1, parameters: copying }, body)).toThrow(message);
});

test("the interpreter refuses any access to an empty tensor", async () => {
  const runtime = await checking.open();
  const [x, y] = [zeros(runtime, [0]), zeros(runtime, [4])];
  launch(shifted, { x, y, by: 0 }, { workgroups: 1 });
  await expect(y.read()).rejects.toThrow("out of range");
});

test("out of range, the interpreter names the kernel and the line, and the runtime goes on", async () => {
  const runtime = await checking.open();
  const [x, y] = [runtime.tensor(counting(4)), zeros(runtime, [4])];
  launch(shifted, { x, y, by: 1 }, { workgroups: 1 });
  await expect(y.read()).rejects.toMatchObject({
    code: "kernel-fault",
    message: expect.stringMatching(/^shifted failed.*user-kernels\.test\.ts:\d+/s),
  });
  expect(await x.read()).toEqual(counting(4));
});

test("the exact functions give one digest on every backend", async () => {
  const curve = defineKernel({ name: "curve", workgroupSize: 32, parameters: copying }, (k, { x, y }) => {
    const value = x.load(k.globalId.x.xor(1));
    y.store(k.globalId.x, value.sin().exp().div(value.abs().sqrt().add(1)).add(value.mul(value)));
  });
  const digests = await Promise.all(
    backends.map(async (backend) => {
      const runtime = await backend.open();
      const y = zeros(runtime, [256]);
      launch(
        curve,
        { x: runtime.tensor(counting(256).map((at) => (at - 99.5) / 7)), y },
        { invocations: 256 },
      );
      return digest(y);
    }),
  );
  expect(new Set(digests).size).toBe(1);
});

test("a wrong launch is refused at the call", async () => {
  const runtime = await compiled.open({ environment: { SAMEBIT_WORKGROUP_LIMIT: "4" } });
  const [x, y] = [zeros(runtime, [4]), zeros(runtime, [2, 2])];
  const one = { workgroups: 1 };
  expect(() => launch(shifted, { x, y }, one)).toThrow("by must be a number");
  expect(() => launch(shifted, { x, y, by: 0.5 }, one)).toThrow("0.5 is not a value of i32");
  expect(() => launch(shifted, { x, y, by: 0, bye: 0 }, one)).toThrow("no parameter bye");
  expect(() => launch(shifted, { x: zeros(runtime, [4], { dtype: "i32" }), y, by: 0 }, one)).toThrow(
    "x must be f32, not i32",
  );
  expect(() => launch(shifted, { x, y: transpose(y), by: 0 }, one)).toThrow("transposed");
  expect(() => launch(shifted, { x, y, by: 0 })).toThrow("`workgroups` or `invocations`");
  expect(() => launch(reverse, { x, y }, one)).toThrow("needs 8 invocations");
  const both = defineKernel(
    { name: "both", workgroupSize: 1, parameters: { a: { output: "f32" }, b: { output: "f32" } } },
    () => {},
  );
  expect(() => launch(both, { a: x, b: slice(x, { start: 2 }) }, one)).toThrow("same memory");
});
