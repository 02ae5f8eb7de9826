// All of attention in one launch, for a processor. A core keeps the scores of one tile of rows, and passes over them to
// find the greatest, to sum the terms, and to weigh the values.

import type { SlotView } from "../../elementwise/job.js";
import type { Step, Target } from "../../plan.js";
import { hasShortTerms, maskInput } from "../formulas.js";
import { attentionStep, input } from "../launch.js";
import { sizesOf, type Piece } from "../problem.js";
import { fewRows } from "./few-rows.js";
import { manyRows } from "./many-rows.js";
import type { Tile } from "./tile.js";

/** With a `workspace`, each tile has a row of it for its scores. */
export function fusedStep(piece: Piece, tile: Tile, workspace: SlotView | undefined, target: Target): Step {
  const { query, key, value, mask, result } = piece.arrays;
  const { type, lanes } = tile;
  const isShort = hasShortTerms(type, piece.formula.fastMath, target);
  const sharesMask = tile.kind === "many" && mask?.view.strides.at(-2) === 0;
  const launch = {
    name: "attention",
    invocations: 1,
    form: [tile, isShort, sharesMask],
    inputs: {
      query: input(query, { lanes }),
      key: input(key, { lanes }),
      value: input(value, { lanes }),
      mask: mask && maskInput(mask, type, lanes),
    },
    outputs: { result, workspace },
    grid: [Math.ceil(sizesOf(piece).rows / tile.rows), 1, 1],
  } as const;

  return attentionStep(piece, target.capabilities, launch, (scope) => {
    const { k, rows, endOf, outputs } = scope;
    const top = k.workgroupId.x.mul(tile.rows);
    const count = rows.sub(top).min(tile.rows);
    const [common, end] = [endOf(top), endOf(top.add(count).sub(1))];
    const scores = {
      array: outputs.workspace?.array ?? k.shared("scores", type, tile.rows * tile.localKeys),
      base: outputs.workspace?.place(k.workgroupId.x, 0) ?? k.u32(0),
    };
    (tile.kind === "few" ? fewRows : manyRows)({
      ...scope,
      tile,
      isShort,
      sharesMask,
      top,
      count,
      common,
      end,
      scores,
    });
  });
}
