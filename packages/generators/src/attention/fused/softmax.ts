// The passes of softmax over a tile's scores, which lie a key to a line.

import type { Expr, KernelBuilder } from "@samebit/kernel/internal";
import { BLOCK, LANES, SEGMENT } from "../../axis/order.js";
import { pick } from "../../lists.js";
import type { U32 } from "../../matmul/kernels/parameters.js";
import { softmaxOf } from "../formulas.js";
import { lineVariable, localLines, zeroLine, zip, type Lines, type Tile } from "./tile.js";

const add = (a: readonly Expr[], b: readonly Expr[]): Expr[] => zip(a, b, (left, right) => left.add(right));

/**
 * Replaces the scores before `end` by their terms, and gives each row's factor. A hidden key's term is +0, which changes
 * no sum, so a row has the bits of its own length.
 */
export function exponentiate(
  k: KernelBuilder,
  tile: Tile,
  scores: Lines,
  end: U32,
  greatest: readonly Expr[],
  isShort: boolean,
): Expr[] {
  const softmaxes = greatest.map((vector) => softmaxOf(vector, isShort));
  const zero = zeroLine(k, tile);
  const [ofSteps, ofBlocks] = [localLines(k, tile, "steps", LANES), localLines(k, tile, "blocks", LANES)];
  const total = lineVariable(k, zero);
  const each = (start: U32, stop: U32, size: number, body: (first: U32, last: U32) => void): void =>
    k.for({ start, end: stop, step: size }, (first) => body(first, first.add(size).min(stop)));

  each(k.u32(0), end, SEGMENT, (segment, segmentEnd) => {
    k.for(LANES, (lane) => ofBlocks.store(lane, zero));
    each(segment, segmentEnd, BLOCK, (block, blockEnd) => {
      k.for(LANES, (lane) => ofSteps.store(lane, zero));
      each(block, blockEnd, LANES, (step, stepEnd) => {
        k.for(stepEnd.sub(step), (lane) => {
          const terms = scores.load(step.add(lane)).map((vector, at) => pick(softmaxes, at).term(vector));
          scores.store(step.add(lane), terms);
          ofSteps.store(lane, add(ofSteps.load(lane), terms));
        });
      });
      k.for(LANES, (lane) => ofBlocks.store(lane, add(ofBlocks.load(lane), ofSteps.load(lane))));
    });
    const sum = lineVariable(k, zero);
    k.for(LANES, (lane) => sum.set(add(sum.get(), ofBlocks.load(lane))));
    total.set(add(total.get(), sum.get()));
  });
  return total.get().map((sum, at) => pick(softmaxes, at).factor(sum));
}
