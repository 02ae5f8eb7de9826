// Views, joins, gathers and writes, against a host model that indexes element by element.

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { add, arange, broadcastTo, concat, gather, matmul, multiply, reshape, slice } from "../src/index.js";
import { transpose, tril, triu, writeRows, zeros } from "../src/index.js";
import type { DType, Runtime, Tensor } from "../src/index.js";
import { backends, compiled, drivers, processors } from "./backends.js";
import { edgeValues, generator, stored, typesOf, upload, valuesOf } from "./element-values.js";

interface Model {
  readonly shape: readonly number[];
  readonly at: (index: readonly number[]) => number;
}

type Pair = readonly [Tensor, Model];
type Pick = (below: number) => number;

const count = (shape: readonly number[]) => shape.reduce((a, b) => a * b, 1);
const range = (length: number) => Array.from({ length }, (_, at) => at);

function flat({ shape, at }: Model): number[] {
  const indexOf = (position: number) =>
    shape.map((length, axis) => Math.floor(position / count(shape.slice(axis + 1))) % length);
  return range(count(shape)).map((position) => at(indexOf(position)));
}

const dense = (shape: readonly number[], values: readonly number[]): Model => ({
  shape,
  at: (index) => values[index.reduce((sum, i, axis) => sum * (shape[axis] ?? 0) + i, 0)] ?? NaN,
});

function fresh(runtime: Runtime, dtype: DType, shape: readonly number[], pick: Pick): Pair {
  const edges = edgeValues(dtype);
  const values = range(count(shape)).map(() => edges[pick(edges.length)] ?? 0);
  return [upload(runtime, dtype, values, shape), dense(shape, values)];
}

function pythonSlice(length: number, start: number | undefined, end: number | undefined, step: number) {
  const wrap = (at: number) => (at < 0 ? at + length : at);
  const ordered = step > 0 ? range(length) : range(length).reverse();
  return ordered
    .filter((at) => start === undefined || (at - wrap(start)) * step >= 0)
    .filter((at) => end === undefined || (at - wrap(end)) * step < 0)
    .filter((_, at) => at % step === 0);
}

const MOVES: readonly ((pair: Pair, pick: Pick, axis: number) => Pair)[] = [
  function transposing([x, { shape, at }], pick) {
    const unused = range(shape.length);
    const axes = shape.flatMap(() => unused.splice(pick(unused.length), 1));
    const moved = (index: readonly number[]) => at(shape.map((_, axis) => index[axes.indexOf(axis)] ?? 0));
    return [transpose(x, { axes }), { shape: axes.map((axis) => shape[axis] ?? 0), at: moved }];
  },
  function slicing([x, { shape, at }], pick, axis) {
    const length = shape[axis] ?? 0;
    const [start, end] = range(2).map(() => (pick(2) ? undefined : pick(2 * length + 4) - length - 2));
    const step = [1, 1, 2, 3, -1, -2][pick(6)] ?? 1;
    const kept = pythonSlice(length, start, end, step);
    const moved = (index: readonly number[]) => at(index.with(axis, kept[index[axis] ?? 0] ?? NaN));
    return [slice(x, { axis, start, end, step }), { shape: shape.with(axis, kept.length), at: moved }];
  },
  function reshaping([x, model], pick) {
    let rest = count(model.shape);
    const leading = range(pick(3)).map(() => {
      const divisors = range(13).filter((divisor) => rest % divisor === 0);
      const length = divisors[pick(divisors.length)] ?? 1;
      rest /= length;
      return length;
    });
    return [reshape(x, [...leading, -1]), dense([...leading, rest], flat(model))];
  },
  function broadcasting([x, { shape, at }], pick) {
    const wider = [1 + pick(2), ...shape.map((length) => (length === 1 ? 1 + pick(3) : length))];
    const moved = (index: readonly number[]) => at(shape.map((n, axis) => (index[axis + 1] ?? 0) % n));
    return [broadcastTo(x, wider), { shape: wider, at: moved }];
  },
  function joining([x, { shape, at }], pick, axis) {
    const [length = 0, extra] = [shape[axis], pick(4)];
    const [y, other] = fresh(x.runtime, x.dtype, shape.with(axis, extra), pick);
    const moved = (index: readonly number[]) => {
      const place = index[axis] ?? 0;
      return place < extra ? other.at(index) : at(index.with(axis, place - extra));
    };
    return [
      concat([y, x], { axis: axis - shape.length }),
      { shape: shape.with(axis, extra + length), at: moved },
    ];
  },
  function gathering([x, { shape, at }], pick, axis) {
    const [length = 0, rows, columns] = [shape[axis], 1 + pick(2), 1 + pick(3)];
    const far = [-(2 ** 31), 2 ** 31 - 1];
    const picks = range(rows * columns).map(() => far[pick(16)] ?? pick(2 * length + 2) - length - 1);
    const indices = transpose(upload(x.runtime, "i32", picks, [columns, rows]));
    const outOfRange = length > 0 && pick(2) ? "clamp" : "zero";
    const moved = (index: readonly number[]) => {
      const given = picks[(index[axis + 1] ?? 0) * rows + (index[axis] ?? 0)] ?? NaN;
      const nearest = given < 0 ? 0 : length - 1;
      const entry = range(length).at(given) ?? (outOfRange === "clamp" ? nearest : undefined);
      return entry === undefined ? 0 : at(index.toSpliced(axis, 2, entry));
    };
    return [
      gather(x, indices, { axis, outOfRange }),
      { shape: shape.toSpliced(axis, 1, rows, columns), at: moved },
    ];
  },
  function masking([x, { shape, at }], pick) {
    const [diagonal, lower] = [pick(7) - 3, pick(2) === 0];
    if (shape.length < 2) return [x, { shape, at }];
    const moved = (index: readonly number[]) => {
      const above = (index.at(-1) ?? 0) - (index.at(-2) ?? 0) - diagonal;
      return (lower ? above <= 0 : above >= 0) ? at(index) : 0;
    };
    return [(lower ? tril : triu)(x, { diagonal }), { shape, at: moved }];
  },
  function overwriting([x, { shape, at }], pick, axis) {
    const [length = 0, start] = [shape[axis], pick(3)];
    const [target, old] = fresh(x.runtime, x.dtype, shape.with(axis, start + length + pick(3)), pick);
    writeRows(target, x, { axis, start });
    const moved = (index: readonly number[]) => {
      const place = (index[axis] ?? 0) - start;
      return place >= 0 && place < length ? at(index.with(axis, place)) : old.at(index);
    };
    return [target, { shape: old.shape, at: moved }];
  },
];

async function expectChain(runtime: Runtime, dtype: DType, seed: number, moves: readonly number[]) {
  const random = generator(seed);
  const pick = (below: number) => Math.floor(random() * below);
  const shape = range(1 + pick(3)).map(() => [1, 2, 3, 4, 4, 5, 8][pick(7)] ?? 0);
  await runtime.scope(async () => {
    let pair = fresh(runtime, dtype, shape, pick);
    for (const move of moves) pair = MOVES[move]?.(pair, pick, pick(pair[1].shape.length)) ?? pair;
    expect(pair[0].shape).toEqual(pair[1].shape);
    expect(await valuesOf(pair[0])).toEqual(flat(pair[1]));
  });
}

// PoCL takes half a second for each kernel, so OpenCL has only the fixed chains below.
test.for(backends.filter(({ name }) => name !== "opencl"))(
  "random chains of moves match the model on $name",
  async (backend) => {
    const runtime = await backend.open();
    const moves = fc.array(fc.nat(MOVES.length - 1), { minLength: 1, maxLength: 5 });
    const chains = fc.asyncProperty(fc.constantFrom(...typesOf(runtime)), fc.nat(), moves, (...chain) =>
      expectChain(runtime, ...chain),
    );
    await fc.assert(chains, { seed: 5, numRuns: processors.includes(backend) ? 250 : 30 });
  },
);

test.for(drivers)("a chain of every move matches the model on $name", async (backend) => {
  const runtime = await backend.open();
  await expectChain(runtime, "f32", 11, [0, 4, 5, 6, 1, 7, 2, 3]);
  await expectChain(runtime, "f16", 12, [4, 5, 7]);
  await expectChain(runtime, "i8", 13, [5, 4]);
});

describe.each(processors)("on $name", (backend) => {
  test("views share memory and launch nothing", async () => {
    const runtime = await backend.open();
    const x = upload(runtime, "i32", range(24), [4, 6]);
    const view = reshape(transpose(slice(x, [{ start: 1, end: 3 }, { step: 2 }])), [3, 1, 2]);
    const wide = broadcastTo(view, [3, 2, 2]);
    expect(runtime.statistics().launchesSubmitted).toBe(0);
    writeRows(x, upload(runtime, "i32", [-1, -2, -3, -4, -5, -6], [1, 6]), { start: 2 });
    x.dispose();
    expect(await valuesOf(wide)).toEqual([6, -1, 6, -1, 8, -3, 8, -3, 10, -5, 10, -5]);
  });

  test("writes keep program order, and may overlap their source", async () => {
    const runtime = await backend.open();
    const x = arange(runtime, 600);
    const before = multiply(x, 2);
    writeRows(x, slice(x, { end: -1 }), { start: 1 });
    writeRows(x, add(x, 1));
    writeRows(slice(x, { step: 2 }), add(slice(x, { end: 300 }), 1000));
    const shifted = range(600).map((at) => Math.max(at, 1));
    expect(await valuesOf(x)).toEqual(shifted.map((v, at) => (at % 2 ? v : (shifted[at / 2] ?? 0) + 1000)));
    expect(await valuesOf(before)).toEqual(range(600).map((at) => 2 * at));
  });

  test("a product sees rows written since the last one, and can be masked and stored in place", async () => {
    const runtime = await backend.open();
    const [cache, ones] = [zeros(runtime, [3, 2]), upload(runtime, "f32", [1, 1, 1, 1, 1, 1], [3, 2])];
    const scores = zeros(runtime, [3, 3]);
    for (const row of range(3)) {
      runtime.scope(() => {
        writeRows(cache, upload(runtime, "f32", [row, 1], [1, 2]), { start: row });
        writeRows(scores, tril(matmul(ones, cache, { transposeB: true })));
      });
      const expected = range(3).flatMap((i) => range(3).map((j) => (j <= i && j <= row ? j + 1 : 0)));
      expect(await valuesOf(scores)).toEqual(expected);
    }
  });

  test("rank 0 and empty tensors pass through", async () => {
    const runtime = await backend.open();
    const one = upload(runtime, "i32", [1], []);
    const picked = gather(upload(runtime, "bf16", [4, 5]), one);
    expect([picked.shape, await valuesOf(picked)]).toEqual([[], [5]]);
    expect(await valuesOf(reshape(transpose(slice(broadcastTo(one, []), [])), [1, 1]))).toEqual([1]);
    const none = zeros(runtime, [0, 2]);
    expect(await valuesOf(gather(none, one, { outOfRange: "zero" }))).toEqual([0, 0]);
    expect(gather(runtime.tensor(new Int8Array(2)), arange(runtime, 0)).shape).toEqual([0]);
    writeRows(none, none);
    expect(await valuesOf(tril(concat([none, none], { axis: 1 })))).toEqual([]);
  });

  test("the copies that an operation makes for itself are freed", async () => {
    const runtime = await backend.open();
    const x = upload(runtime, "i32", range(24), [2, 3, 4]);
    const [turned, used] = [transpose(x), runtime.statistics().usedBytes];
    const results = [reshape(turned, [24]), gather(turned, turned, { outOfRange: "clamp" })];
    using reversed = slice(x, [{ step: -1 }, { step: -1 }]);
    results.push(matmul(reversed, reversed, { transposeB: true }));
    writeRows(x, x);
    for (const result of results) result.dispose();
    await runtime.finish();
    expect(runtime.statistics().usedBytes).toBe(used);
  });
});

describe.each(backends)("under small limits on $name", (backend) => {
  test("work is cut to the binding and grid limits", async () => {
    const runtime = await backend.open({
      environment: { SAMEBIT_MIN_SPEC: "1", SAMEBIT_WORKGROUP_LIMIT: "1" },
    });
    // The real limits would need tensors of hundreds of megabytes.
    Object.assign(runtime.engine.target.capabilities.limits, { maxBindingBytes: 1024 });
    const values = range(2 * 9 * 701).map((at) => stored("i8", at * 7));
    const x = upload(runtime, "i8", values, [2, 9, 701]);
    const picks = [8, 0, -3, 9, 4];
    const rows = gather(x, upload(runtime, "i32", picks), { axis: 1, outOfRange: "zero" });
    const row = (outer: number, pick: number) =>
      range(701).map((at) => (pick < 9 ? values[(outer * 9 + ((pick + 9) % 9)) * 701 + at] : 0));
    expect(await valuesOf(rows)).toEqual(
      range(2).flatMap((outer) => picks.flatMap((pick) => row(outer, pick))),
    );
    const line = slice(reshape(x, [-1]), { end: 3000 });
    const joined = concat([slice(line, { step: -1 }), line]);
    expect(await valuesOf(joined)).toEqual([...values.slice(0, 3000).reverse(), ...values.slice(0, 3000)]);
    expect(runtime.statistics().launchesIssued).toBeGreaterThan(30);
  });

  test("eight strided axes need more scalars than the device takes", async () => {
    const runtime = await backend.open({ environment: { SAMEBIT_MIN_SPEC: "1" } });
    const shape = range(8).map(() => 2);
    const x = upload(runtime, "i32", range(256), shape);
    const rolled = transpose(x, { axes: [1, 2, 3, 4, 5, 6, 7, 0] });
    const reversed = (at: number) => range(8).reduce((sum, bit) => 2 * sum + ((at >> bit) & 1), 0);
    const expected = range(256).map((at) => (reversed(at) + (at >> 1) + 128 * (at & 1)) * at);
    expect(await valuesOf(multiply(add(transpose(x), rolled), x))).toEqual(expected);
  });

  test("a grid passes 65,535 workgroups", async () => {
    const runtime = await backend.open({
      environment: { SAMEBIT_MIN_SPEC: "1", SAMEBIT_WORKGROUP_LIMIT: "1" },
    });
    const got = await slice(arange(runtime, 70_001), { step: -1 }).read();
    expect(got).toHaveLength(70_001);
    expect(got.findIndex((value, at) => value !== 70_000 - at)).toBe(-1);
  });
});

test("tril finds rows and columns far into a batch", async () => {
  const runtime = await compiled.open();
  const [batches, rows, columns] = [1500, 37, 61];
  const got = await tril(broadcastTo(upload(runtime, "i8", [1]), [batches, rows, columns]), {
    diagonal: 9,
  }).read();
  const kept = (at: number) => at % columns <= (Math.floor(at / columns) % rows) + 9;
  expect(got).toHaveLength(batches * rows * columns);
  expect(got.findIndex((value, at) => value !== Number(kept(at)))).toBe(-1);
});

test("mistakes are refused at the call, and change nothing", async () => {
  const runtime = await compiled.open();
  const x = upload(runtime, "f32", range(6), [2, 3]);
  const [row, index] = [slice(x, { end: 1 }), upload(runtime, "i32", [0])];
  const refusals: [() => unknown, string][] = [
    [() => reshape(x, [4]), "[2, 3] has 6 elements, and [4] has 4"],
    [() => reshape(x, [-1, -1]), "only one length"],
    [() => reshape(x, [4, -1]), "no one length"],
    [() => reshape(slice(x, { end: 0 }), [0, -1]), "no one length"],
    [() => transpose(x, { axes: [0, -2] }), "each of the 2 axes once"],
    [() => transpose(x, 1 as never), "an array of whole numbers"],
    [() => broadcastTo(x, [3]), "does not broadcast"],
    [() => broadcastTo(row, [2 ** 30, 3]), "past the limit"],
    [() => slice(x, [0, 1] as never), "must be an object such as { axis"],
    [() => slice(x, { stop: 1 } as never), "no field stop"],
    [() => slice(x, { start: 0.5 }), "whole number"],
    [() => slice(x, { step: 0 }), "must not be 0"],
    [() => slice(x, [{ axis: 1 }, {}]), "axis 1 has two ranges"],
    [() => slice(x, { axis: 2 }), "has no axis 2"],
    [() => concat([]), "at least one tensor"],
    [() => concat(x as never), "an array of tensors"],
    [() => concat([x, row], { axis: 1 }), "may differ only along axis 1"],
    [() => concat<DType>([x, upload(runtime, "f16", range(3), [1, 3])]), "f32 and f16 differ"],
    [() => gather(x, x as never), "the indices must be i32"],
    [() => gather(x, index, { outOfRange: "wrap" }), 'one of "error", "zero", "clamp"'],
    [() => gather(slice(x, { end: 0 }), index, { outOfRange: "clamp" }), "no entry to clamp to"],
    [() => tril(reshape(x, [6])), "at least two axes"],
    [() => writeRows(x, x, { start: 1 }), "2 rows from 1 pass the end"],
    [() => writeRows(x, row, { start: -1 }), "not negative"],
    [() => writeRows(broadcastTo(row, [2, 3]), row), "broadcast view"],
  ];
  for (const [mistake, message] of refusals) expect(mistake).toThrow(message);
  expect(runtime.statistics().launchesSubmitted).toBe(0);
  expect(await valuesOf(x)).toEqual(range(6));
});
