// What a run of instructions takes from the code before it, and leaves for the code after it.

import type { Block, Value, Variable } from "./kernel.js";
import { inputsOf } from "./walk.js";

export interface DataFlow {
  /** The values and variables that it may read before it sets them. */
  readonly needs: ReadonlySet<Value | Variable>;
  /** Those that it may set, and those that it surely sets. The values of nested blocks are in neither. */
  readonly maySet: ReadonlySet<Value | Variable>;
  readonly sets: ReadonlySet<Value | Variable>;
}

export function dataFlow(instructions: Block): DataFlow {
  const [needs, variables] = [new Set<Value>(), new Set<Variable>()];

  /** Gives what the block surely sets. What a branch or loop sets is not counted after it. */
  function scan(block: Block, outer: readonly ReadonlySet<Value>[]): Set<Value> {
    const sets = new Set<Value>();
    const known = [...outer, sets];
    for (const instruction of block) {
      const reads = instruction.kind === "get" ? [instruction.variable] : inputsOf(instruction);
      for (const value of reads) if (!known.some((set) => set.has(value))) needs.add(value);
      if (instruction.kind === "if")
        for (const arm of [instruction.then, instruction.otherwise]) scan(arm, known);
      else if (instruction.kind === "for") scan(instruction.body, [...known, new Set([instruction.index])]);
      else if ("result" in instruction) sets.add(instruction.result);
      else if (instruction.kind === "set") for (const set of [sets, variables]) set.add(instruction.variable);
    }
    return sets;
  }

  const sets = scan(instructions, []);
  return { needs, maySet: new Set([...sets, ...variables]), sets };
}
