// Cuts a kernel at its barriers. Each segment between two barriers is run for every invocation in turn. The
// branches and loops around barriers, which all invocations take alike, are run once, and so is what they all compute alike.

import type { Block, Instruction, Kernel, Value, Variable } from "../ir/kernel.js";
import { isFloat } from "../ir/types.js";
import { checkUniformity } from "../ir/uniformity.js";
import { breaksOut, hasBarrier, inputsOf, walk } from "../ir/walk.js";
import { dataFlow, type DataFlow } from "../ir/data-flow.js";

export interface Segment extends DataFlow {
  readonly kind: "segment";
  /** It starts by computing again the cheap values that it needs from earlier segments. */
  readonly instructions: Block;
}

export interface Schedule {
  /** For the body, and each block with a barrier: its segments, and the instructions that are run once. */
  readonly stages: ReadonlyMap<Block, readonly (Segment | Instruction)[]>;
  /** Each invocation keeps its own copy of these from one segment to another. */
  readonly carried: ReadonlySet<Value | Variable>;
  /** These are equal in all invocations, so the copy that the last one leaves serves everything after a segment. */
  readonly common: ReadonlySet<Value | Variable>;
}

/** An index of up to this many instructions is computed again after a barrier, which keeps its form visible. */
const MAX_RECOMPUTED = 24;

function isPure(instruction: Instruction): boolean {
  const { kind } = instruction;
  if (kind === "builtin") return instruction.builtin.startsWith("workgroupId");
  if (kind === "load") return instruction.array.space === "buffer" && !instruction.array.writable;
  return ["operation", "lane", "vector", "constant", "scalar"].includes(kind);
}

function isIndexArithmetic(instruction: Instruction): boolean {
  if (instruction.kind !== "operation") return instruction.kind === "builtin";
  const { operation, result } = instruction;
  const divides = operation === "quotient" || operation === "remainder";
  return !divides && result.type.lanes === 1 && !isFloat(result.type.scalar);
}

export function schedule(kernel: Kernel): Schedule {
  const divergent = checkUniformity(kernel);
  const stages = new Map<Block, (Segment | Instruction)[]>();
  /** The values that are at hand outside the loops over invocations. */
  const invariant = new Set<Value>();
  /** For a cheap value, the instructions that compute it from ids and invariants, in order. */
  const recipes = new Map<Value, Block>();
  const [read, setInSegments] = [new Set<Value | Variable>(), new Set<Value | Variable>()];

  function recipeFor(values: readonly Value[]): Instruction[] {
    return [...new Set(values.flatMap((value) => recipes.get(value) ?? []))];
  }

  function close(pending: Block): Segment {
    const own = dataFlow(pending);
    const recomputed = recipeFor([...own.needs]);
    const needs = new Set([...own.needs, ...recomputed.flatMap(inputsOf)].filter((one) => !recipes.has(one)));
    for (const instruction of pending) {
      if (!("result" in instruction)) continue;
      const inputs = inputsOf(instruction);
      if (!divergent.has(instruction.result.id)) invariant.add(instruction.result);
      else if (
        isIndexArithmetic(instruction) &&
        inputs.every((one) => invariant.has(one) || recipes.has(one))
      ) {
        const recipe = [...recipeFor(inputs), instruction];
        if (recipe.length <= MAX_RECOMPUTED) recipes.set(instruction.result, recipe);
      }
    }
    for (const item of own.maySet) setInSegments.add(item);
    return { ...own, kind: "segment", instructions: [...recomputed, ...pending], needs };
  }

  function cut(block: Block): void {
    const list: (Segment | Instruction)[] = [];
    const pending: Instruction[] = [];
    /** The variables that the open segment reads or sets. */
    const touched = new Set<Variable>();
    const flush = (): void => {
      if (pending.length > 0) list.push(close(pending.splice(0)));
      touched.clear();
    };
    for (const instruction of block) {
      const isMovable =
        "variable" in instruction
          ? !divergent.has(instruction.variable.id) && !touched.has(instruction.variable)
          : isPure(instruction);
      if (isMovable && inputsOf(instruction).every((value) => invariant.has(value))) {
        // It goes ahead of the open segment, on which it cannot depend.
        if ("result" in instruction) invariant.add(instruction.result);
        list.push(instruction);
      } else if (hasBarrier([instruction]) || breaksOut([instruction])) {
        flush();
        if (instruction.kind !== "barrier") list.push(instruction);
        if (instruction.kind === "if") for (const arm of [instruction.then, instruction.otherwise]) cut(arm);
        if (instruction.kind !== "for") continue;
        invariant.add(instruction.index);
        cut(instruction.body);
      } else {
        pending.push(instruction);
        walk([instruction], (nested) => "variable" in nested && touched.add(nested.variable));
      }
    }
    flush();
    stages.set(block, list);
  }

  cut(kernel.body);
  for (const stage of [...stages.values()].flat()) {
    if (stage.kind !== "segment") for (const value of inputsOf(stage)) read.add(value);
    if (stage.kind === "get") read.add(stage.variable);
    if (stage.kind === "segment") for (const item of stage.needs) read.add(item);
  }
  const crossing = [...read].filter((item) => setInSegments.has(item));
  return {
    stages,
    carried: new Set(crossing.filter(({ id }) => divergent.has(id))),
    common: new Set(crossing.filter(({ id }) => !divergent.has(id))),
  };
}
