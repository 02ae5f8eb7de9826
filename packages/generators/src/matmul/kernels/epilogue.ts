// Runs an element program over finished sums, which are read back from their buffer unless the kernel has them in hand.

import type { ArrayRef, Expr, KernelBuilder } from "@samebit/kernel/internal";
import type { Lanes } from "@samebit/kernel/ir";
import { markSubnormals } from "@samebit/lowering";
import type { ElementProgram } from "../../elementwise/program.js";
import { pick, range } from "../../lists.js";
import { addressOf, type Addressing, type BoxParameters, type KnownStride, type U32 } from "./parameters.js";

export interface EpilogueSpec {
  readonly program: ElementProgram;
  /** The output whose buffer holds the sums until the program overwrites them, or −1. */
  readonly inPlace: number;
  /** Each input's stride along a row, where it is 0 or 1. Vectors can then be loaded whole. */
  readonly columnStrides: readonly KnownStride[];
}

/** Finishes `lanes` elements of one row, all of them inside the matrix. `total` stands in for their stored sums. With `count`, only so many are. */
export type Finish = (row: U32, column: U32, lanes?: Lanes, total?: Expr, count?: U32) => void;

/**
 * Declares the program's inputs, the outputs that are not in place, its rows' positions in the whole result,
 * and the call's arguments. Those must follow all the scalars that a plan knows.
 */
export function declareEpilogue(
  k: KernelBuilder,
  { program, inPlace, columnStrides }: EpilogueSpec,
  box: BoxParameters,
  sums: { readonly array: ArrayRef; readonly at: Addressing },
): Finish {
  const inputs = program.inputs
    .slice(1)
    .map((type, at) => ({ array: k.input(`input${at}`, type), at: box.array(`input${at}`, "elements") }));
  const positions = box.array("position", "rows");
  const outputs = program.outputs.map((type, at) =>
    at === inPlace
      ? { array: sums.array, skipped: undefined }
      : { array: k.output(`output${at}`, type), skipped: k.scalar(`output${at}Skipped`, "u32") },
  );
  const callArguments = program.arguments.map((type, at) => k.scalar(`argument${at}`, type));

  return (row, column, lanes = 1, total, count) => {
    const sumIndex = addressOf(sums.at, row, column);
    const position = addressOf(positions, row, column);
    const others = inputs.map(({ array, at }, which): Expr => {
      const stride = pick(columnStrides, which);
      const columnOf = (lane: number): U32 => column.add(count?.sub(1).min(lane) ?? lane);
      if (stride === "any")
        return k.vector(range(lanes).map((lane) => array.load(addressOf(at, row, columnOf(lane)))));
      const index = at.base.add(row.mul(at.rowStride)).add(column.mul(stride));
      return array.load(index, stride === 0 ? {} : { lanes, count }).splat(lanes);
    });
    const values = {
      inputs: [total ?? sums.array.load(sumIndex, { lanes, count }), ...others],
      arguments: callArguments,
      index: k.vector(range(lanes).map((lane) => position.add(lane))),
    };
    // What holds of the sums around it says nothing of the program's values.
    const results = markSubnormals(k, undefined, () => program.emit(k, values));
    for (const [at, { array, skipped }] of outputs.entries())
      array.store(skipped ? position.sub(skipped) : sumIndex, pick(results, at).splat(lanes), { count });
  };
}
