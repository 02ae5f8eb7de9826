// The compiler's pointers, shuffles and broadcasts, against the interpreter.

import { buildKernel } from "@samebit/kernel/internal";
import { widenF16 } from "@samebit/kernel/ir";
import { expect, test } from "vitest";
import { compileAndRun, interpret, randomWords } from "./engines.js";

const range = (count) => Array.from({ length: count }, (_, at) => at);
const LENGTH = 2 ** 15;

/** The first array lies at address 0, where an offset from before its start would trap. */
async function expectSameWords(body, workgroupSize = 1) {
  const kernel = buildKernel({ name: "loop", workgroupSize }, (k) =>
    body(k, k.input("x", "u32"), k.output("out", "u32"), k.scalar("n", "u32")),
  );
  const arrays = [Uint32Array.from(range(LENGTH), randomWords(1)), new Uint32Array(256)];
  const [, expected] = await interpret(kernel, { arrays, scalars: [7] });
  expect(expected.some(Boolean)).toBe(true);
  expect(compileAndRun(kernel, { arrays, scalars: [7] })[1]).toEqual(expected);
}

test.each(
  Object.entries({
    neighbours: (i) => [i.add(1), i.add(3), i.sub(2), i],
    "a stride that is a scalar": (i, n) => [i.mul(n), i.add(1).mul(n), i.mul(n).add(2)],
    backwards: (i, n) => [n.mul(3).sub(i), n.mul(3).sub(i).add(1)],
    "a square": (i, n) => [i.mul(i), i.add(n).mul(i.sub(1))],
    "terms that cancel": (i, n) => [i.add(n).sub(i)],
    "terms that wrap": (i, n) => [i.add(2 ** 31).mul(2), i.mul(2).add(1), i.sub(n).add(7)],
    "far apart": (i) => [i, i.add(2 ** 14 - 1), i.add(2 ** 14), i.add(2 ** 14 + 1)],
    clamped: (i, n) => [i.min(n).add(i)],
    "more than there are pointers": (i, n) => range(14).map((at) => i.add(n.mul(at))),
  }),
)("a loop's indices: %s", (_, indicesOf) =>
  expectSameWords((k, x, out, n) =>
    k.for({ start: 2, end: n.mul(3), step: n.sub(4) }, (i) => {
      for (const [at, index] of indicesOf(i, n).entries()) out.store(i.add(at * 16), x.load(index));
    }),
  ),
);

test("an access that a break guards does not lend its address to another", () =>
  expectSameWords((k, x, out, n) =>
    k.for(n, (row) =>
      k.for(n, (i) => {
        out.store(row.mul(16).add(i), x.load(i));
        k.if(i.eq(0), () => k.break());
        out.store(row.mul(16).add(i).add(8), x.load(i.sub(1)));
      }),
    ),
  ));

test("each invocation walks its own elements, between barriers and across them", () =>
  expectSameWords((k, x, out, n) => {
    const me = k.localId.x;
    k.for(3, (round) => {
      const first = x.load(round.add(me));
      k.barrier();
      k.for({ start: me, end: n.add(9), step: 4 }, (i) =>
        out.store(round.mul(64).add(i.mul(4)), x.load(i.add(round)).splat(4).xor(first.splat(4))),
      );
    });
  }, 4));

test.each(["f32", "f64", "u32"])(
  "vectors of %s are built from any mix of lanes and scalars",
  async (type) => {
    const next = randomWords(2);
    const Values = { f32: Float32Array, f64: Float64Array, u32: Uint32Array }[type];
    const kernel = buildKernel({ name: "shuffle", workgroupSize: 1 }, (k) => {
      const [x, out] = [k.input("x", type), k.output("out", type)];
      for (const round of range(96)) {
        const width = () => 2 << (next() % 3);
        const sources = range(1 + (round % 3)).map(() => x.load(next() % 48, { lanes: width() }));
        const scalar = x.load(next() % 64);
        const lanes = range(width()).map(() => {
          const source = sources[next() % sources.length];
          return round % 8 === 0 || next() % 12 === 0 ? scalar : source.lane(next() % source.lanes);
        });
        // These would take the sources' locals, were those released after their last lane.
        for (const half of [8, 16]) out.store(round * 24 + half, x.load(next() % 48, { lanes: 8 }));
        out.store(round * 24, k.vector(lanes));
        out.store(round * 24 + 8, scalar);
      }
    });
    const arrays = [Values.from(range(64), (at) => at + 1), new Values(96 * 24)];
    expect(compileAndRun(kernel, { arrays })).toEqual(await interpret(kernel, { arrays }));
  },
);

test.each([1, 4])("every f16 is widened exactly, in %i lanes", (lanes) => {
  const kernel = buildKernel({ name: "widen", workgroupSize: 1 }, (k) => {
    const [x, out] = [k.input("x", "f16"), k.output("out", "f32")];
    k.for({ start: 0, end: 2 ** 16, step: lanes }, (i) => out.store(i, x.load(i, { lanes })));
  });
  const all = range(2 ** 16);
  const [, found] = compileAndRun(kernel, { arrays: [Uint16Array.from(all), new Float32Array(2 ** 16)] });
  expect(all.filter((bits) => !Object.is(found[bits], widenF16(bits)))).toEqual([]);
});
