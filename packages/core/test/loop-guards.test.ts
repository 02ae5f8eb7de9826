// A lone invocation's loops test their indices ahead of time. Out of range must mean what it does elsewhere.

import { expect, test } from "vitest";
import { defineKernel, launch, slice } from "../src/index.js";
import { compiled, generated } from "./backends.js";

const LENGTH = 40;
const MARGIN = 3;

const parameters = { x: { input: "u32" }, y: { output: "u32" }, first: "u32", stride: "u32", trips: "u32" };

/** The first two move by a fixed stride, and the last does not. */
const INDICES = [
  [(i, first, stride) => first.add(i.mul(stride)), (i, first, stride) => first + Math.imul(i, stride)],
  [
    (i, first, stride) => first.sub(i.shl(1)).mul(stride),
    (i, first, stride) => Math.imul(first - 2 * i, stride),
  ],
  [(i, first) => first.add(i.mul(i.neg().add(9)).mul(3)), (i, first) => first + i * (9 - i) * 3],
];

// Strides of 2³¹ and 2³⁰ wrap back into range, so the two ends alone prove nothing.
const STRIDES = [0, 1, 3, 13, 2 ** 32 - 1, 2 ** 32 - 5, 2 ** 31, 2 ** 31 + 1, 2 ** 30, 2 ** 30 + 1];
const CASES = STRIDES.flatMap((stride) =>
  [0, 7, 33, 37, 39, 40, 2 ** 32 - 2].flatMap((first) =>
    [0, 3, 4, 8].map((trips) => ({ first, stride, trips })),
  ),
);

function expected(indexOf, touched, { first, stride, trips }) {
  const y = Array(LENGTH).fill(0);
  for (let i = 0; i <= trips; i++) {
    const at = indexOf(i, first, stride) >>> 0;
    if (at + touched <= LENGTH) for (let lane = 0; lane < touched; lane++) y[at + lane] += 100 + at + lane;
  }
  return [...Array(MARGIN).fill(0), ...y, ...Array(MARGIN).fill(0)];
}

test.each([compiled, ...generated])("$name", async (backend) => {
  const runtime = await backend.open();
  const x = runtime.tensor(Uint32Array.from({ length: LENGTH }, (_, at) => 100 + at));
  for (const [emit, indexOf] of INDICES) {
    for (const access of [{}, { lanes: 4, count: 3 }]) {
      const kernel = defineKernel({ name: "walk", workgroupSize: 1, parameters }, (k, given) => {
        k.for({ start: 1, end: given.trips.add(2) }, (i) => {
          const at = emit(i.sub(1), given.first, given.stride);
          given.y.store(at, given.y.load(at, access).add(given.x.load(at, access)), { count: access.count });
        });
      });
      const results = CASES.map((scalars) => {
        const whole = runtime.tensor(new Uint32Array(LENGTH + 2 * MARGIN));
        launch(
          kernel,
          { x, y: slice(whole, { start: MARGIN, length: LENGTH }), ...scalars },
          { workgroups: 1 },
        );
        return whole;
      });
      for (const [at, scalars] of CASES.entries())
        expect([...(await results[at].read())], JSON.stringify(scalars)).toEqual(
          expected(indexOf, access.count ?? 1, scalars),
        );
    }
  }
});
