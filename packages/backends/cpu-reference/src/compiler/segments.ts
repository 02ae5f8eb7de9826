// Cuts a kernel at its barriers. One thread runs a whole workgroup: each segment between two barriers is
// run for every invocation in turn, and the branches and loops around barriers, which all invocations take
// alike, are run once.

import {
  breaksOut,
  hasBarrier,
  inputsOf,
  walk,
  type Block,
  type Instruction,
  type Value,
} from "@samebit/kernel/ir";

export interface Segment {
  readonly kind: "segment";
  readonly instructions: Block;
  /** The values and variables that it may read before it sets them. */
  readonly needs: ReadonlySet<Value>;
  /** Those that it may set, and those that it surely sets. */
  readonly maySet: ReadonlySet<Value>;
  readonly sets: ReadonlySet<Value>;
}

export interface Schedule {
  /** For each block that holds a barrier: its segments, and the instructions that are run once. */
  readonly stages: ReadonlyMap<Block, readonly (Segment | Instruction)[]>;
  /** Read or computed outside the loops over invocations. */
  readonly common: ReadonlySet<Value>;
  /** Each invocation keeps its own copy of these from one segment to another. */
  readonly carried: ReadonlySet<Value>;
}

/** Its result depends on its inputs alone, and on nothing that differs between invocations. */
function isPure(instruction: Instruction): boolean {
  const { kind } = instruction;
  if (kind === "builtin") return instruction.builtin.startsWith("workgroupId");
  if (kind === "load") return instruction.array.space === "buffer" && !instruction.array.writable;
  return (
    kind === "operation" || kind === "lane" || kind === "vector" || kind === "constant" || kind === "scalar"
  );
}

function segmentOf(instructions: Block): Segment {
  const [needs, maySet] = [new Set<Value>(), new Set<Value>()];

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
      else if (instruction.kind === "set") sets.add(instruction.variable);
      else if ("result" in instruction) sets.add(instruction.result);
    }
    for (const value of sets) maySet.add(value);
    return sets;
  }

  return { kind: "segment", instructions, needs, maySet, sets: scan(instructions, []) };
}

export function schedule(body: Block): Schedule {
  const stages = new Map<Block, (Segment | Instruction)[]>();
  const [invariant, controls, bound, needed] = [
    new Set<Value>(),
    new Set<Value>(),
    new Set<Value>(),
    new Set<Value>(),
  ];
  walk(body, (instruction) => {
    const { kind } = instruction;
    if (kind === "constant" || kind === "builtin" || kind === "scalar") bound.add(instruction.result);
  });

  function cut(block: Block): void {
    const list: (Segment | Instruction)[] = [];
    const pending: Instruction[] = [];
    const close = (): void => {
      if (pending.length === 0) return;
      const segment = segmentOf(pending.splice(0));
      for (const value of segment.needs) needed.add(value);
      list.push(segment);
    };
    for (const instruction of block) {
      const inputs = inputsOf(instruction);
      if ("result" in instruction && isPure(instruction) && inputs.every((value) => invariant.has(value))) {
        // It goes ahead of the open segment, on which it cannot depend.
        invariant.add(instruction.result);
        list.push(instruction);
      } else if (hasBarrier([instruction]) || breaksOut([instruction])) {
        close();
        list.push(instruction);
        // These are equal in all invocations, so the copy that the last one leaves behind serves.
        for (const value of inputs) controls.add(value);
        if (instruction.kind === "if") for (const arm of [instruction.then, instruction.otherwise]) cut(arm);
        if (instruction.kind !== "for") continue;
        invariant.add(instruction.index);
        cut(instruction.body);
      } else pending.push(instruction);
    }
    close();
    stages.set(block, list);
  }

  cut(body);
  return {
    stages,
    common: new Set([...invariant, ...controls].filter((value) => !bound.has(value))),
    carried: new Set([...needed].filter((value) => !bound.has(value) && !invariant.has(value))),
  };
}
