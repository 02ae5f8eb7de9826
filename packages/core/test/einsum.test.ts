// einsum against NumPy's, its documented order, and its refusals.

import { hasOracle, oracle } from "@samebit/oracle";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { cast, einsum, flip, inferTypes, matmul, slice, sum, transpose, zeros } from "../src/index.js";
import type { NumberDType, Tensor } from "../src/index.js";
import { draw, expectBits, host, type Values } from "./axis-checks.js";

const read = async (x: Tensor) => Array.from(await x.read());
/** Sums of these are exact in any order. */
const small: Values = (_, random) => Math.floor(random() * 5) - 2;

describe.runIf(hasOracle)("against NumPy", () => {
  async function expectPeer(equation: string, shapes: number[][], dtype: NumberDType = "f32") {
    const operands = shapes.map((shape, at) =>
      draw(host, dtype, shape, dtype === "f32" ? small : undefined, at + 1),
    );
    const code = "np.einsum(equation, *[x.astype(type) for x in operands])";
    const expected = await oracle(code, { equation, operands, type: dtype === "u8" ? "u4" : "i4" });
    const y = einsum(equation, operands);
    expect(y.shape, equation).toEqual(expected.shape);
    expect(
      (await read(y)).map((value) => value + 0),
      equation,
    ).toEqual(expected.values);
  }

  test("the usual equations, and the unusual", async () => {
    const ones = [1, 1, 1, 1, 1];
    const cases: [string, ...number[][]][] = [
      ["ij,jk", [2, 3], [3, 4]],
      ["bqhd, bkhd -> bhqk", [2, 3, 2, 4], [2, 5, 2, 4]],
      ["ii", [3, 3]],
      ["iji->ji", [3, 2, 3]],
      ["iiji,jj->i", [3, 3, 2, 3], [2, 2]],
      ["bA", [2, 3]],
      ["i,j", [2], [3]],
      [",i->", [], [3]],
      ["...ij,...jk", [5, 1, 2, 3], [4, 3, 2]],
      ["i...j,j...->...i", [2, 4, 3], [3, 1]],
      ["ij,jk->ik", [2, 1], [3, 4]],
      ["bi,bj,ij->b", [4, 2], [4, 3], [2, 3]],
      ["ij,jk", [2, 0], [0, 3]],
      ["ij,jk", [0, 2], [2, 3]],
      ["...ik,...k", [2, ...ones, 3, 4], [3, 1, 4]],
      ["ij,ji->", [2, 3], [3, 2]],
    ];
    for (const [equation, ...shapes] of cases) await expectPeer(equation, shapes);
  });

  test("random equations", async () => {
    const LENGTHS = { a: 2, b: 3, c: 4, d: 1, E: 3 };
    const letter = fc.constantFrom(...(Object.keys(LENGTHS) as (keyof typeof LENGTHS)[]));
    const terms = fc.array(fc.array(letter, { maxLength: 3 }), { minLength: 1, maxLength: 4 });
    const property = fc.asyncProperty(terms, fc.option(fc.uniqueArray(letter)), async (inputs, output) => {
      const result = output ? `->${output.filter((label) => inputs.flat().includes(label)).join("")}` : "";
      const shapes = inputs.map((labels) => labels.map((label) => LENGTHS[label]));
      await expectPeer(inputs.map((labels) => labels.join("")).join() + result, shapes);
    });
    await fc.assert(property, { seed: 5, numRuns: 40 });
  });

  test.each(["i8", "u8"] as const)("%s is widened", async (dtype) => {
    await expectPeer("ij,jk,k,l->il", [[2, 9], [9, 3], [3], [2]], dtype);
  });
});

test("the order is that of the documented steps, whatever the batch or the layout", async () => {
  const [a, b, c] = [
    draw(host, "f32", [5, 7, 2]),
    draw(host, "f32", [5, 9]),
    draw(host, "f32", [7, 9], undefined, 2),
  ];
  // The third operand goes before the second, since it lets i be summed.
  const expected = await read(sum(matmul(sum(a, 2), c).mul(b), 1));
  await expectBits(einsum("bix,bj,ij->b", a, b, c), expected, "in a batch");
  await expectBits(
    einsum("bix,jb,ij->b", flip(a, 0), transpose(flip(b, 0)), c),
    expected.toReversed(),
    "views",
  );
  const last = (x: typeof a) => slice(x, { start: 4 });
  await expectBits(einsum("bix,bj,ij->b", last(a), last(b), c, {}), expected.slice(4), "alone");
});

test("f16 is narrowed once", async () => {
  const operands = [[4, 30], [30, 20], [20]].map((shape) => draw(host, "f16", shape));
  const wide = einsum(
    "ij,jk,k",
    operands.map((x) => cast(x, "f32")),
  );
  const narrow = einsum("ij,jk,k", operands);
  expect(narrow.dtype).toBe("f16");
  expect(await read(narrow)).toEqual(await read(cast(wide, "f16")));
});

test("types are inferred with no device", () => {
  const bytes = { dtype: "i8", shape: [2, 3] };
  expect(inferTypes("einsum", ["ij,kj", bytes, bytes])).toEqual([{ dtype: "i32", shape: [2, 2] }]);
});

test("a mistake is refused at the call, and leaves nothing behind", async () => {
  const x = zeros(host, [2, 3]);
  const five = zeros(host, [1, 1, 1, 1, 1]);
  const whole = cast(x, "i32") as never;
  await host.finish();
  const { usedBytes } = host.statistics();
  const refusals: [() => unknown, string][] = [
    [() => einsum("ij,jk", x), "the count of terms is 2, and that of the operands is 1"],
    [() => einsum("ijk", x), "a term has 3 letters for an operand of [2, 3]"],
    [() => einsum("ij,jk", x, x), 'in "ij,jk", j has the lengths 3 and 2'],
    [() => einsum("ii", slice(x, { end: 1 })), "i has the lengths 1 and 3"],
    [() => einsum("...,...", x, transpose(x)), "an axis of `...` has the lengths 2 and 3"],
    [() => einsum("ij->k", x), "the result has k, and no operand has"],
    [() => einsum("ij->ii", x), "the result has i twice"],
    [() => einsum("...j->j", x), "the result needs a `...`"],
    [() => einsum("...i...", x), "more than one `...`"],
    [() => einsum("i1", x), '"1" is not a letter'],
    [() => einsum("ij->i->", x), '"-" is not a letter'],
    [() => einsum("ij,ij", x, whole), "the types f32 and i32 differ"],
    [() => einsum("abcde,fghij", five, five), "would have 10 axes"],
    [() => einsum("ij", Array<typeof x>(65).fill(x)), "at most 64 operands"],
    [() => einsum(x as never, x), "`equation` is a tensor, and must be a string"],
    [() => einsum("ij,,ij", x, 2 as never, x), "must be an array of tensors"],
  ];
  for (const [call, message] of refusals) expect(call).toThrow(message);
  await host.finish();
  expect(host.statistics().usedBytes).toBe(usedBytes);
});
