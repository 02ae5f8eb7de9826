// Elementwise work on transposed inputs, which a processor turns tile by tile.

import { expect, test } from "vitest";
import { arange, multiply, reshape, slice, subtract, transpose } from "../src/index.js";
import { compiled, generated } from "./backends.js";
import { posing, ROOMY } from "./image-cases.js";

const checked = { name: "a checking processor", open: () => posing({ kind: "cpu", serialLanes: 4 }, ROOMY) };

test.each([compiled, ...generated, checked])("each element is found on $name", async (backend) => {
  const runtime = await backend.open();
  for (const [images, rows, columns] of [
    [2, 41, 139],
    [1, 3, 18],
    [3, 8, 2],
  ]) {
    const count = images * rows * columns;
    // Its lines are longer than the view's, so it has an offset and gaps.
    const stored = reshape(arange(runtime, images * columns * (rows + 1)), [images, columns, rows + 1]);
    const [first, second] = [0, 1].map((start) =>
      transpose(slice(stored, { axis: 2, start, length: rows }), [0, 2, 1]),
    );
    const dense = reshape(arange(runtime, count), [images, rows, columns]);
    const expected = Int32Array.from({ length: count }, (_, at) => {
      const [image, row] = [Math.floor(at / rows / columns), Math.floor(at / columns) % rows];
      const place = (image * columns + (at % columns)) * (rows + 1) + row;
      return place * (place + 1) - at;
    });
    expect(await runtime.scope(() => subtract(multiply(first, second), dense)).read()).toEqual(expected);
  }
  await runtime.close();
});
