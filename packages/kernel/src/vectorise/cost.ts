// Whether a parallel loop gains from vectors. The costs are rough counts of machine instructions.

import type { Block, Instruction, Value } from "../ir/kernel.js";
import { isUniform, type Shapes } from "./shapes.js";

/** An inner loop is taken to make this many trips. */
const TRIPS = 16;
/** For each lane, of taking its operands out of vectors and putting its result into one. */
const LANE_COST = 3;
const ATOMIC_LANE_COST = 10;
/** Of testing that a likely stride holds, or whether any lane is active. */
const TEST_COST = 4;

export function gainsFromVectors(body: Block, shapes: Shapes, lanes: number): boolean {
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

  function total(block: Block, costOf: (instruction: Instruction) => number): number {
    return block.reduce((sum, instruction) => {
      if (instruction.kind === "for") return sum + TRIPS * (1 + total(instruction.body, costOf));
      const arms = instruction.kind === "if" ? [...instruction.then, ...instruction.otherwise] : [];
      return sum + costOf(instruction) + total(arms, costOf);
    }, 0);
  }

  const scalarCost = ({ kind }: Instruction): number => (kind === "get" || kind === "set" ? 0 : 1);
  return total(body, (one) => scalarCost(one) && vectorCost(one)) < 0.75 * lanes * total(body, scalarCost);
}
