import { afterAll, expect, test } from "vitest";
import { compiled } from "./backends.js";

const runtime = await compiled.open();
afterAll(() => runtime.close());

test("pieces may share their memory, and are converted as a whole would be", async () => {
  function* counting(piece, total) {
    for (let start = 0; start < total; start += piece.length) {
      piece.forEach((_, at) => (piece[at] = start + at));
      yield piece.subarray(0, total - start);
    }
  }
  for (const dtype of ["u8", "f16", "f32"]) {
    using x = runtime.tensorFromPieces(counting(new Uint8Array(4), 15), [3, 5], { dtype });
    expect([x.dtype, x.shape, [...(await x.read())]]).toEqual([dtype, [3, 5], [...Array(15).keys()]]);
  }
  expect(runtime.tensorFromPieces([], [0], { dtype: "f32" }).shape).toEqual([0]);
});

test.each([
  [[4, 1], "has 6 elements, and the pieces have 5"],
  [[4, 4], "the pieces have more"],
  [[3, 3], "a multiple of four elements"],
])("pieces of %j are refused, and leave no memory in use", (lengths, message) => {
  const pieces = lengths.map((length) => new Int8Array(length));
  const { usedBytes } = runtime.statistics();
  expect(() => runtime.tensorFromPieces(pieces, [6], { dtype: "i8" })).toThrow(message);
  expect(runtime.statistics().usedBytes).toBe(usedBytes);
});
