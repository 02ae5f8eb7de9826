// Moves arithmetic into the one arm of a branch that uses it. Vector code computes indices and conditions for every lane,
// and mostly only its rare paths need them.

import type { Block, Instruction, Value } from "../ir/kernel.js";
import { inputsOf, walk } from "../ir/walk.js";

export function sinkIntoBranches(block: Block): Block {
  const kept: Instruction[] = [];
  /** The list that each value's definition goes to: `kept`, or an arm. Lists are built backwards. */
  const homes = new Map<Value, Instruction[]>();
  const use = (instruction: Instruction, list: Instruction[]): void => {
    for (const value of inputsOf(instruction))
      homes.set(value, (homes.get(value) ?? list) === list ? list : kept);
  };
  const openArm = (arm: Block): Instruction[] => {
    const list = arm.toReversed();
    walk(arm, (nested) => use(nested, list));
    return list;
  };

  for (const instruction of block.toReversed()) {
    if (instruction.kind === "if") {
      use(instruction, kept);
      kept.push({
        ...instruction,
        then: openArm(instruction.then),
        otherwise: openArm(instruction.otherwise),
      });
      continue;
    }
    const isPure =
      instruction.kind === "operation" || instruction.kind === "lane" || instruction.kind === "vector";
    const list = (isPure && homes.get(instruction.result)) || kept;
    walk([instruction], (nested) => use(nested, list));
    list.push(instruction);
  }

  return kept.reverse().map((instruction) => {
    if (instruction.kind === "for") return { ...instruction, body: sinkIntoBranches(instruction.body) };
    if (instruction.kind !== "if") return instruction;
    const { then, otherwise } = instruction;
    return {
      ...instruction,
      then: sinkIntoBranches(then.toReversed()),
      otherwise: sinkIntoBranches(otherwise.toReversed()),
    };
  });
}
