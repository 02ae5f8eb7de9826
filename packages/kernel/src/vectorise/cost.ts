// Whether a parallel loop gains from vectors. The costs are rough counts of machine instructions.

import type { Block, Instruction, Value } from "../ir/kernel.js";
import type { Lanes } from "../ir/types.js";
import { breaksOut, inputsOf, someInstruction } from "../ir/walk.js";
import { isUniform, type Shapes } from "./shapes.js";

/** An inner loop is taken to make this many trips. */
const TRIPS = 16;
/** For each lane, of taking its operands out of vectors and putting its result into one. */
const LANE_COST = 3;
const ATOMIC_LANE_COST = 10;
/** Of testing that a likely stride holds, or whether any lane is active. */
const TEST_COST = 4;
/** Code of up to this many instructions is not worth a form of its own for when few lanes run it. */
export const MAX_SHORT = 32;
/** How many times slower than scalar code a masked vector may be, when only one of its lanes is active. */
const MAX_SPARSE_LOSS = 2;

/** Of one trip, and of a vector of them. */
interface Cost {
  readonly scalar: number;
  readonly vector: number;
}

export interface Estimate {
  readonly gains: boolean;
  /** Whether long code runs under a mask that comes from data. */
  readonly diverges: boolean;
  /** The branches and loops that cost much for each lane, whether or not it is active, and so should have no vector form. */
  readonly laneByLane: ReadonlySet<Instruction>;
}

/** A wider vector costs less for each lane, but may leave more trips over, which run one by one. */
export function lanesFor(trips: number, maxLanes: number): Lanes | undefined {
  const cost = (lanes: number): number => Math.floor(trips / lanes) * (1 + lanes / 8) + 2 * (trips % lanes);
  const fitting = ([16, 8, 4] as const).filter((lanes) => lanes <= Math.min(trips, maxLanes));
  return fitting.sort((a, b) => cost(a) - cost(b))[0];
}

export function estimate(body: Block, shapes: Shapes, lanes: number): Estimate {
  const isPredictable = (value: Value): boolean => {
    const { kind, stride } = shapes.of(value);
    return kind !== "varying" && (stride === 0 || stride === 1);
  };

  function vectorCost(instruction: Instruction): number {
    if ("result" in instruction && shapes.of(instruction.result).kind === "exact") return 1;
    if (instruction.kind === "atomic") return lanes * ATOMIC_LANE_COST;
    if (instruction.kind === "if") return isUniform(shapes.of(instruction.condition)) ? 1 : TEST_COST;
    if ("array" in instruction) {
      if (!isPredictable(instruction.index)) return lanes * LANE_COST;
      return shapes.of(instruction.index).kind === "exact" ? 1 : TEST_COST;
    }
    if (instruction.kind !== "operation") return 1;
    const { operation, operands, result } = instruction;
    if (operation === "quotient" || operation === "remainder")
      return isPredictable(result) ? TEST_COST : lanes * LANE_COST;
    return [result, ...operands].some(({ type }) => type.scalar === "f64") ? 2 : 1;
  }

  const laneByLane = new Set<Instruction>();
  let diverges = false;

  /** Whether data decides which lanes run it, so that few may. */
  function isDataDependent(one: Instruction<"if" | "for">): boolean {
    const isData = (value: Value): boolean => shapes.of(value).kind === "varying";
    if (inputsOf(one).some(isData)) return true;
    const leaves = (inner: Instruction): boolean =>
      inner.kind === "if" && isData(inner.condition) && breaksOut([inner]);
    return one.kind === "for" && shapes.divergentLoops.has(one) && someInstruction(one.body, leaves);
  }

  function costOf(one: Instruction): Cost {
    if (one.kind === "get" || one.kind === "set") return { scalar: 0, vector: 0 };
    if (one.kind !== "if" && one.kind !== "for") return { scalar: 1, vector: vectorCost(one) };
    const inner = total(one.kind === "if" ? [...one.then, ...one.otherwise] : one.body);
    const runs = one.kind === "for" ? TRIPS : 1;
    const cost = { scalar: runs * (1 + inner.scalar), vector: runs * (vectorCost(one) + inner.vector) };
    if (cost.scalar <= MAX_SHORT || !isDataDependent(one)) return cost;
    if (cost.vector <= MAX_SPARSE_LOSS * cost.scalar || breaksOut([one])) {
      diverges = true;
      return cost;
    }
    laneByLane.add(one);
    return { ...cost, vector: lanes * cost.scalar };
  }

  function total(block: Block): Cost {
    return block
      .map(costOf)
      .reduce((a, b) => ({ scalar: a.scalar + b.scalar, vector: a.vector + b.vector }), {
        scalar: 0,
        vector: 0,
      });
  }

  const { scalar, vector } = total(body);
  return { gains: vector < 0.75 * lanes * scalar, diverges, laneByLane };
}
