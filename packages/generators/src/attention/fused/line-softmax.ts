// Softmax's terms and their sum, for scores that lie a key to a line.

import type { Expr } from "@samebit/kernel/internal";
import { BLOCK, LANES, SEGMENT } from "../../axis/order.js";
import { pick } from "../../lists.js";
import { softmaxOf } from "../formulas.js";
import { eachSpan, type Context } from "./context.js";
import { addLines, lineVariable, localLines, zeroLine, type Lines } from "./lines.js";

/**
 * Replaces the scores before `end` by their terms, and gives each row's factor. A hidden key's term is +0, which changes
 * no sum, so a row has the bits of its own length.
 */
export function exponentiate(context: Context, scores: Lines, greatest: readonly Expr[]): Expr[] {
  const { k, tile, end, isShort } = context;
  const softmaxes = greatest.map((vector) => softmaxOf(context, vector, isShort));
  const zero = zeroLine(k, tile);
  const [ofSteps, ofBlocks] = [localLines(k, tile, "steps", LANES), localLines(k, tile, "blocks", LANES)];
  const total = lineVariable(k, zero);

  eachSpan(k, { start: k.u32(0), end }, SEGMENT, (segment) => {
    k.for(LANES, (lane) => ofBlocks.store(lane, zero));
    eachSpan(k, segment, BLOCK, (block) => {
      k.for(LANES, (lane) => ofSteps.store(lane, zero));
      eachSpan(k, block, LANES, (step) => {
        k.for(step.end.sub(step.start), (lane) => {
          const terms = scores
            .load(step.start.add(lane))
            .map((vector, at) => pick(softmaxes, at).term(vector));
          scores.store(step.start.add(lane), terms);
          ofSteps.store(lane, addLines(ofSteps.load(lane), terms));
        });
      });
      k.for(LANES, (lane) => ofBlocks.store(lane, addLines(ofBlocks.load(lane), ofSteps.load(lane))));
    });
    const sum = lineVariable(k, zero);
    k.for(LANES, (lane) => sum.set(addLines(sum.get(), ofBlocks.load(lane))));
    total.set(addLines(total.get(), sum.get()));
  });
  return total.get().map((sum, at) => pick(softmaxes, at).factor(sum));
}
