// Indexing at sizes where a GPU sorts in several chunks, with the same digests on every backend.

import { expect, test } from "vitest";
import * as s from "../src/index.js";
import { compiled, drivers, generated } from "./backends.js";

const DROP = { outOfRange: "drop" } as const;

function results(runtime) {
  let seed = 0;
  const values = (dtype, ...shape) =>
    s.cast(s.multiply(s.randomNormal(runtime, shape, { seed: seed++ }), 40), dtype);
  /** Most are near 0, so that runs are long, and some are out of range. */
  const indices = (length, ...shape) =>
    s.cast(s.multiply(s.randomNormal(runtime, shape, { seed: seed++ }), length / 3), "i32");
  const forms = [
    [[50], [140_001], [140_001], 0],
    [[1], [140_001], [140_001], 0],
    [[700, 37], [3000], [3000, 37], 0],
    [[5, 90, 6], [5, 300, 6], [5, 300, 6], 1],
    [[400, 30], [400, 7], [400, 7], 1],
  ];
  return forms.flatMap(([shape, indexShape, valueShape, axis]) =>
    ["f32", "bf16", "u8"].flatMap((dtype) => {
      const [x, at] = [s.flip(values(dtype, ...shape)), indices(shape[axis], ...indexShape)];
      const given = values(dtype, ...valueShape);
      const take = indexShape.length === 1 ? s.gather : s.takeAlongAxis;
      return [
        s.scatterAdd(x, at, given, axis, DROP),
        s.scatter(x, at, given, axis, DROP),
        take(x, at, axis, { outOfRange: "clamp" }),
      ];
    }),
  );
}

async function digests(backend, maxBindingBytes) {
  const runtime = await backend.open();
  if (maxBindingBytes) Object.assign(runtime.engine.target.capabilities.limits, { maxBindingBytes });
  return Promise.all(results(runtime).map((tensor) => s.digest(tensor)));
}

const expected = await digests(compiled);

test.for([...generated, ...drivers])("$name agrees with cpu", { timeout: 600_000 }, async (backend) => {
  expect(await digests(backend)).toEqual(expected);
  expect(await digests(backend, 2 ** 16)).toEqual(expected);
});
