// Turns each row's products into its weights, in place: scale, mask and softmax, over the keys that the row sees.
// A workgroup takes one row. Its invocations cover the lanes of the sum's order, for several blocks at a time.

import type { Expr } from "@samebit/kernel/internal";
import { MATMUL_CHUNK_LENGTH } from "@samebit/plugin-api";
import { BLOCK, LANES, SEGMENT } from "../../axis/order.js";
import type { SlotView } from "../../elementwise/job.js";
import { isGpu, lineOfInvocations } from "../../matmul/cost.js";
import { ceilDiv, type U32 } from "../../matmul/kernels/parameters.js";
import { mayLoseSubnormals } from "../../matmul/subnormals.js";
import type { Step, Target } from "../../plan.js";
import {
  exactChunk,
  greatestOf,
  hasShortTerms,
  maskInput,
  scoreOf,
  softmaxOf,
  sumOf,
  weightOf,
  type Reducer,
} from "../formulas.js";
import { attentionStep, computedIn, input } from "../launch.js";
import { sizesOf, type Piece } from "../problem.js";
import { MOST_TILE_ROWS } from "./variant.js";

/** Every GPU has workgroups of so many times 32. */
const GPU_BLOCKS = 4;

/** The product that follows reads all the rows of a tile as far as its last one, so the others are filled with zeros. */
export function weightsStep(piece: Piece, scores: SlotView, target: Target): Step {
  const { capabilities } = target;
  const { query, key, mask } = piece.arrays;
  const type = computedIn(query.view.type);
  const across = Math.min(LANES, lineOfInvocations(capabilities));
  const blocks =
    isGpu(capabilities) && capabilities.limits.maxWorkgroupInvocations >= GPU_BLOCKS * LANES ? GPU_BLOCKS : 1;
  const isShort = hasShortTerms(type, piece.formula.fastMath, target);
  const repairs = mayLoseSubnormals(type, target);
  const launch = {
    name: "attention weights",
    invocations: across * blocks,
    form: [across, isShort],
    inputs: {
      mask: mask && maskInput(mask, type),
      query: repairs ? input(query) : undefined,
      key: repairs ? input(key) : undefined,
    },
    outputs: { scores },
    grid: [sizesOf(piece).rows, 1, 1],
  } as const;

  return attentionStep(piece, capabilities, launch, (scope) => {
    const { k, rows, width, endOf, inputs, outputs } = scope;
    const [row, id] = [k.workgroupId.x, k.localId.x];
    const [firstLane, firstBlock] = blocks === 1 ? [id, k.u32(0)] : [id.rem(across), id.div(across)];
    const end = endOf(row);
    const { array, place } = outputs.scores;
    const eachLane = (body: (lane: U32) => void): void =>
      across === LANES ? body(firstLane) : k.for({ start: firstLane, end: LANES, step: across }, body);
    // Every pass gives a key to the same invocation, so no pass waits for another's stores.
    const eachBlock = (start: U32, stop: U32, body: (first: U32, lane: U32) => void): void =>
      k.for({ start: start.add(firstBlock.mul(BLOCK)), end: stop, step: blocks * BLOCK }, (first) =>
        eachLane((lane) => body(first, lane)),
      );
    const eachStep = (first: U32, lane: U32, body: (key: U32) => void): void =>
      k.for({ start: first, end: first.add(BLOCK).min(end), step: LANES }, (step) =>
        k.if(step.add(lane).lt(end), () => body(step.add(lane))),
      );

    function reduce({ start, add, finish }: Reducer, valueAt: (key: U32) => Expr): Expr {
      const [ofBlocks, ofLanes] = [
        k.shared("blocks", start.type, (SEGMENT / BLOCK) * LANES),
        k.shared("lanes", start.type, LANES),
      ];
      const fold = (each: (take: (value: Expr) => void) => void): Expr => {
        const state = k.variable(start);
        each((value) => state.set(add(state.get(), value)));
        return state.get();
      };
      const ofSegment = (segment: U32): Expr => {
        const stop = segment.add(SEGMENT).min(end);
        eachBlock(segment, stop, (first, lane) => {
          const state = fold((take) => eachStep(first, lane, (at) => take(valueAt(at))));
          ofBlocks.store(first.sub(segment).div(BLOCK).mul(LANES).add(lane), state);
        });
        k.barrier();
        const count = ceilDiv(stop.sub(segment), BLOCK);
        const ofLane = (lane: U32): Expr =>
          fold((take) => k.for(count, (block) => take(ofBlocks.load(block.mul(LANES).add(lane)))));
        k.if(firstBlock.eq(0), () => eachLane((lane) => ofLanes.store(lane, ofLane(lane))));
        k.barrier();
        return fold((take) => k.for(LANES, (lane) => take(ofLanes.load(lane))));
      };
      return finish(fold((take) => k.for({ end, step: SEGMENT }, (segment) => take(ofSegment(segment)))));
    }

    function productAt(at: U32): Expr {
      const stored = array.load(place(row, at));
      if (!inputs.query || !inputs.key) return stored;
      const [left, right] = [inputs.query.line(row), inputs.key.line(at)];
      const product = k.variable(stored);
      k.if(stored.isNaN(), () => {
        product.set(0);
        k.for({ end: width, step: MATMUL_CHUNK_LENGTH }, (start) => {
          const stop = start.add(MATMUL_CHUNK_LENGTH).min(width);
          product.set(
            product.get().add(
              exactChunk(k, type, { start, end: stop }, (inner) => ({
                left: left.load(inner),
                right: right.load(inner),
              })),
            ),
          );
        });
      });
      return product.get();
    }

    const replace = (at: U32, value: Expr): Expr => {
      array.store(place(row, at), value);
      return value;
    };
    const maximum = greatestOf(k, type, 1);
    const greatest = reduce(maximum, (at) =>
      maximum.state(replace(at, scoreOf(scope, productAt(at), inputs.mask?.line(row).load(at)))),
    );
    const softmax = softmaxOf(scope, greatest, isShort);
    const factor = softmax.factor(
      reduce(sumOf(k, type, 1), (at) => replace(at, softmax.term(array.load(place(row, at))))),
    );
    eachBlock(k.u32(0), end, (first, lane) =>
      eachStep(first, lane, (at) => void replace(at, weightOf(array.load(place(row, at)), factor))),
    );

    const lastRow = row.or(MOST_TILE_ROWS - 1).min(rows.sub(1));
    k.for({ start: end.add(id), end: endOf(lastRow), step: launch.invocations }, (at) =>
      array.store(place(row, at), 0),
    );
  });
}
