// What the conformance kit's random kernels seldom reach: addresses that move with a loop, more live values than
// there are registers, and every kind of shuffle. The interpreter is the oracle.

import { cpu } from "@samebit/cpu-reference";
import { openDevice, runKernel, testContext } from "@samebit/harness";
import { buildKernel } from "@samebit/kernel/internal";
import { LANE_COUNTS } from "@samebit/kernel/ir";
import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { randomGuardedKernel } from "../../cpu-reference/test/random-guarded.js";
import { compileKernel } from "../dist/x64/compile.js";
import { native } from "../dist/index.js";
import emulated from "./emulator/plugin.js";

const range = (count) => Array.from({ length: count }, (_, at) => at);
const LENGTH = 2 ** 17 + 64;
const ARRAYS = { u32: Uint32Array, f32: Float32Array, f64: Float64Array, i8: Int8Array };
const RUNS = Number(process.env.COMPILER_RUNS ?? 1);

const reference = await openDevice(cpu({ checking: true }));
const widest = await openDevice(native());
const narrowed = { context: testContext({ variables: { SAMEBIT_NATIVE_ISA: "avx2" } }) };
const devices = {
  avx2: await openDevice(native(), narrowed),
  avx512: widest?.capabilities.serialLanes === 16 ? widest : await openDevice(emulated()),
};
afterAll(() => Promise.all([reference, widest, ...Object.values(devices)].map((one) => one?.device.close())));

const inputs = Object.fromEntries(
  Object.entries(ARRAYS).map(([type, Elements]) => [
    type,
    Elements.from(range(LENGTH), (at) => Math.imul(at + 1, 2654435761) >>> 18),
  ]),
);

describe.each(Object.keys(devices).filter((set) => devices[set]))("%s", (set) => {
  /** `n` is 7. */
  async function expectSame(type, body, inputLength = 1024) {
    const kernel = buildKernel({ name: "case", workgroupSize: 1 }, (k) =>
      body(k, k.input("x", type), k.output("out", type), k.scalar("n", "u32")),
    );
    const launch = { arrays: [inputs[type].slice(0, inputLength), new ARRAYS[type](1024)], scalars: [7] };
    const [, expected] = await runKernel(reference.device, kernel, launch);
    expect(expected.some(Boolean)).toBe(true);
    expect((await runKernel(devices[set].device, kernel, launch))[1]).toEqual(expected);
  }

  test("users' random kernels, with their guards", async () => {
    for (let seed = 1000; seed < 1000 + 20 * RUNS; seed++) {
      const [kernel, launch] = randomGuardedKernel(seed);
      const expected = await runKernel(reference.device, kernel, launch);
      expect(await runKernel(devices[set].device, kernel, launch), kernel.name).toEqual(expected);
    }
  });

  test("users' random kernels stay in their buffers when they race on their indices", async () => {
    for (let seed = 2000; seed < 2000 + 8 * RUNS; seed++) {
      const [kernel, { arrays, ...rest }] = randomGuardedKernel(seed, { races: true });
      const margin = new Array(64).fill(0x5a5a5a5a);
      const launch = { ...rest, arrays: arrays.map((array) => Uint32Array.from([...array, ...margin])) };
      const [input, ...written] = await runKernel(devices[set].device, kernel, launch);
      expect(input, kernel.name).toEqual(launch.arrays[0]);
      for (const array of written) expect([...array.subarray(-margin.length)], kernel.name).toEqual(margin);
    }
  });

  const indices = {
    neighbours: (i) => [i.add(1), i.add(3), i.sub(2), i],
    "a stride that is a scalar": (i, n) => [i.mul(n), i.add(1).mul(n), i.mul(n).add(2)],
    backwards: (i, n) => [n.mul(3).sub(i), n.mul(3).sub(i).add(1), n.mul(3).sub(i).mul(n)],
    "a square": (i, n) => [i.mul(i), i.add(n).mul(i.sub(1))],
    "terms that cancel or wrap": (i, n) => [i.add(n).sub(i), i.add(2 ** 31).mul(2), i.sub(n).add(7)],
    "far apart": (i) => [i, i.add(2 ** 16 - 1), i.add(2 ** 16), i.add(2 ** 17)],
    "clamped, and divided": (i, n) => [i.min(n).add(i), i.add(n.mul(9).div(n.sub(2))), i.div(n)],
    "more than there are registers": (i, n) => range(20).map((at) => i.add(n.mul(at))),
  };

  test.each(Object.keys(indices))("a loop's indices: %s", async (name) => {
    for (const type of ["u32", "f64", "i8"]) {
      const body = (k, x, out, n) =>
        k.for({ start: 2, end: n.mul(3), step: n.sub(4) }, (i) => {
          for (const [at, index] of indices[name](i, n).entries()) out.store(i.add(at * 32), x.load(index));
        });
      await expectSame(type, body, name === "far apart" ? LENGTH : 1024);
    }
  });

  test("an access that does not run lends its address to no other", () =>
    expectSame("u32", (k, x, out, n) => {
      const before = n.sub(8);
      k.if(n.eq(0), () => out.store(0, x.load(before)));
      out.store(4, x.load(before, { lanes: 4, count: n.sub(7) }));
      out.store(8, x.load(before.add(1), { lanes: 4, count: n.sub(4) }));
      out.store(1, x.load(before.add(2)));
      k.for(n, (i) => {
        k.if(i.ge(1), () => out.store(i.add(16), x.load(before.add(i))));
        out.store(i.mul(4).add(32), x.load(before.add(i), { lanes: 4, count: i }));
        out.store(i.add(64), x.load(before.add(i).add(1)));
      });
    }));

  test("variables that trade places through branches and loops, however many there are", async () => {
    const shape = fc.record({
      type: fc.constantFrom("u32", "f32", "f64", "bool"),
      lanes: fc.constantFrom(1, 4, 16),
      moves: fc.array(fc.tuple(fc.nat(39), fc.nat(39), fc.nat(39), fc.boolean()), {
        minLength: 2,
        maxLength: 40,
        size: "max",
      }),
    });
    const holds = fc.asyncProperty(shape, ({ type, lanes, moves }) =>
      expectSame(type === "bool" ? "u32" : type, (k, x, out, n) => {
        const loaded = (at) => (type === "bool" ? x.load(at, { lanes }).and(2).eq(0) : x.load(at, { lanes }));
        const variables = moves.map((_, at) => k.variable(loaded(at)));
        const fixed = moves.map((_, at) => loaded(at + 50));
        const trade = (which) => {
          const before = variables.map((variable) => variable.get());
          for (const [at, move] of moves.entries()) {
            const value = before[move[which] % moves.length];
            variables[at].set(move[3] ? value[type === "bool" ? "xor" : "add"](fixed[at]) : value);
          }
        };
        k.for(3, (outer) => {
          k.for({ start: outer.mul(4), end: n }, (inner) => {
            trade(0);
            k.if(inner.eq(5), () => k.break());
            k.if(inner.and(1).eq(0), () => trade(1), moves[0][3] ? () => trade(2) : undefined);
          });
          trade(2);
        });
        for (const [at, variable] of variables.entries())
          out.store(at * lanes, type === "bool" ? variable.get().cast("u32").add(1) : variable.get());
      }),
    );
    await fc.assert(holds, { seed: 1, numRuns: 40 * RUNS });
  });

  test("any choice of lanes from any vectors", async () => {
    const most = devices[set].capabilities.limits.maxVectorLanes;
    const width = fc.constantFrom(...LANE_COUNTS.filter((lanes) => lanes > 1 && lanes <= most));
    const lane = fc.nat(most - 1);
    const regular = fc.tuple(fc.nat(3), lane, lane, fc.nat(4));
    const shape = fc.tuple(
      fc.constantFrom("u32", "f32", "f64"),
      fc.array(width, { minLength: 1, maxLength: 3 }),
      width,
      fc.oneof(
        fc.array(fc.tuple(fc.nat(2), lane), { minLength: most, maxLength: most }),
        // Interleavings, halves and broadcasts, which have instructions of their own.
        regular.map(([bit, keep, flip, drop]) =>
          range(most).map((at) => [
            (at >> bit) & 1,
            ((drop < 2 ? (at & ~3) | ((at & 3) >> 1) : at) & (drop % 2 ? keep : ~(1 << bit))) ^
              (flip & (drop ? 2 : most - 1)),
          ]),
        ),
      ),
    );
    const holds = fc.asyncProperty(fc.array(shape, { minLength: 20, maxLength: 20 }), (shapes) =>
      expectSame(shapes[0][0], (k, x, out) => {
        for (const [at, [, widths, lanes, choices]] of shapes.entries()) {
          const sources = widths.map((sourceLanes, which) =>
            x.load(at * 16 + which * most, { lanes: sourceLanes }),
          );
          const chosen = choices.slice(0, lanes).map(([which, lane]) => {
            const source = sources[which % sources.length];
            return source.lane(lane % source.lanes);
          });
          out.store(at * most, k.vector(chosen));
        }
      }),
    );
    await fc.assert(holds, { seed: 1, numRuns: 30 * RUNS });
  });
});

test.each([
  ["avx2", 6, 2, 8],
  ["avx2", 4, 3, 8],
  ["avx512", 6, 4, 16],
  ["avx512", 9, 3, 16],
])("under %s, a tile of %i rows and %i vectors stays in registers", (set, rows, columns, lanes) => {
  const kernel = buildKernel({ name: "tile", workgroupSize: 1 }, (k) => {
    const [a, b, c, n] = [
      k.input("a", "f32"),
      k.input("b", "f32"),
      k.output("c", "f32"),
      k.scalar("n", "u32"),
    ];
    const sums = range(rows * columns).map(() => k.variable(k.f32(0).splat(lanes)));
    k.for(n, (inner) => {
      const vectors = range(columns).map((j) => b.load(inner.mul(columns).add(j).mul(lanes), { lanes }));
      for (const i of range(rows)) {
        const factor = a.load(n.mul(i).add(inner));
        for (const [j, vector] of vectors.entries())
          sums[i * columns + j].set(factor.fma(vector, sums[i * columns + j].get()));
      }
    });
    sums.forEach((sum, at) => c.store(at * lanes, sum.get()));
  });
  const lines = compileKernel(kernel, set).listing().split("\n");
  const start = lines.findLastIndex((line) => line.includes(".balign 16")) + 2;
  const loop = lines.slice(
    start,
    lines.findIndex((line, at) => at > start && line.includes("jb ")),
  );
  const counts = {};
  for (const [mnemonic] of loop.map((line) => line.trim().split(" ")))
    counts[mnemonic] = (counts[mnemonic] ?? 0) + 1;
  expect(counts).toEqual({
    vmovups: columns,
    vbroadcastss: rows,
    vfmadd231ps: rows * columns,
    add: 3,
    cmp: 2,
    jne: 1,
  });
});
