// Runs several trips of a parallel loop at once, one in each lane of a vector, as ISPC does. Every lane computes what its
// trip did, so no bit changes.

import type { Instruction, Kernel, Value } from "../ir/kernel.js";
import type { ElementType, Lanes } from "../ir/types.js";
import { definitionsIn, inputsOf, someInstruction, survey, walk } from "../ir/walk.js";
import { rewrite } from "../passes/rewriter.js";
import { VectorBody } from "./control.js";
import { estimate, lanesFor } from "./cost.js";
import { Slots } from "./lane-loop.js";
import { LaneValues } from "./lanes.js";
import { mergeStores } from "./merge-stores.js";
import { findShapes, type Shapes } from "./shapes.js";
import { sinkIntoBranches } from "./sink.js";

export interface VectorOptions {
  /** The 32-bit lanes of a register. */
  readonly lanes: Lanes;
  /** The most lanes of a vector, which may span several registers to hide latency. It is `lanes` if left out. */
  readonly maxLanes?: Lanes | undefined;
  /** The element types whose loads and stores may be given a `count`. */
  readonly maskedAccess?: readonly ElementType[] | undefined;
}

interface Plan {
  readonly lanes: Lanes;
  readonly shapes: Shapes;
  readonly laneByLane: ReadonlySet<Instruction>;
}

/** Code with vectors of its own keeps them as they are. */
function hasVectors(instruction: Instruction): boolean {
  const values = [...inputsOf(instruction), ...("result" in instruction ? [instruction.result] : [])];
  return values.some(({ type }) => type.lanes > 1);
}

/**
 * `parallel` holds the indices of loops that count up from 0 by 1, and have no break. Their trips must not depend on each
 * other, and a variable that one leaves to later code must be the same after every trip.
 */
export function vectoriseLoops(
  source: Kernel,
  parallel: ReadonlySet<Value>,
  { lanes: registerLanes, maxLanes = registerLanes, maskedAccess = [] }: VectorOptions,
): Kernel {
  const kernel = mergeStores(source);
  const definitions = definitionsIn(kernel.body);
  const constantOf = (value: Value): number | undefined => {
    const definition = definitions.get(value);
    return definition?.kind === "constant" ? definition.value : undefined;
  };

  function planFor(loop: Instruction<"for">, widest: number): Plan | undefined {
    const lanes = lanesFor(constantOf(loop.end) ?? widest, widest);
    const shapes = lanes && findShapes(loop, lanes, constantOf);
    if (!shapes) return undefined;
    const { gains, diverges, laneByLane } = estimate(loop.body, shapes, lanes);
    // A vector runs for as long as any lane does. A second register mostly fills the first one's waits, and a third does not.
    if (diverges && lanes > 2 * registerLanes) return planFor(loop, 2 * registerLanes);
    return gains ? { lanes, shapes, laneByLane } : undefined;
  }

  const plans = new Map<Instruction, Plan>();
  walk(kernel.body, (loop) => {
    if (loop.kind !== "for" || !parallel.has(loop.index) || someInstruction(loop.body, hasVectors)) return;
    const plan = planFor(loop, maxLanes);
    if (plan) plans.set(loop, plan);
  });
  if (plans.size === 0) return source;

  const hasRows = survey(kernel).builtins.has("workgroupId.y");
  const vectorised = rewrite(kernel, (k) => {
    const slots = new Slots(k.emitter, maxLanes);
    return (loop, rewriter) => {
      const plan = plans.get(loop);
      if (!plan || loop.kind !== "for") return undefined;
      const { lanes, shapes, laneByLane } = plan;
      const end = rewriter.expr<"u32">(loop.end);
      const whole = end.and(-lanes >>> 0);
      k.for({ end: whole, step: lanes }, (first) => {
        rewriter.define(loop.index, first);
        const values = new LaneValues(rewriter, shapes, lanes, maskedAccess);
        new VectorBody(values, slots, { body: loop.body, definitions, hasRows, laneByLane }).emit();
      });
      if (whole.value === end.value) return true;
      k.for({ start: whole, end }, (index) => {
        rewriter.define(loop.index, index);
        rewriter.block(loop.body);
      });
      return true;
    };
  });
  return { ...vectorised, body: sinkIntoBranches(vectorised.body) };
}
