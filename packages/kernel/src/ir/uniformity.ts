// Barriers must be reached by a whole workgroup, and fragment instructions by a whole subgroup.
// Each value gets the widest group over which it may differ; variables and loops settle by repetition.
// The rules are WGSL's, the strictest of the languages, so a kernel that passes here compiles everywhere.

import { KernelError } from "./kernel-error.js";
import type { Block, Builtin, Instruction, Kernel } from "./kernel.js";
import { inputsOf } from "./walk.js";

const UNIFORM = 0;
const PER_SUBGROUP = 1;
const PER_INVOCATION = 2;

function builtinDivergence(builtin: Builtin): number {
  if (builtin === "subgroupId") return PER_SUBGROUP;
  return builtin.startsWith("localId") ? PER_INVOCATION : UNIFORM;
}

function ownDivergence(instruction: Instruction): number {
  if (instruction.kind === "builtin") return builtinDivergence(instruction.builtin);
  if (instruction.kind === "atomic") return PER_INVOCATION;
  if (instruction.kind !== "load") return UNIFORM;
  return instruction.array.space === "buffer" && !instruction.array.writable ? UNIFORM : PER_INVOCATION;
}

/** Gives the ids of the values and variables that may differ between the invocations of a workgroup. */
export function checkUniformity(kernel: Kernel): ReadonlySet<number> {
  const divergences = new Map<number, number>();
  const divergenceOf = ({ id }: { id: number }): number => divergences.get(id) ?? UNIFORM;
  let changes = 0;

  function raise(item: { id: number }, divergence: number): void {
    if (divergence <= divergenceOf(item)) return;
    divergences.set(item.id, divergence);
    changes++;
  }

  /** A loop's index also stands for its control flow, which a divergent `break` makes divergent. */
  function visit(block: Block, control: number, loop?: { id: number }): void {
    for (const instruction of block) {
      const divergence = Math.max(
        control,
        ownDivergence(instruction),
        ...inputsOf(instruction).map(divergenceOf),
      );
      if (instruction.kind === "get") raise(instruction.result, divergenceOf(instruction.variable));
      if ("result" in instruction) raise(instruction.result, divergence);
      else if (instruction.kind === "set") raise(instruction.variable, divergence);
      else if (instruction.kind === "break") raise(loop ?? { id: -1 }, divergence);
      else if (instruction.kind === "if") {
        visit(instruction.then, divergence, loop);
        visit(instruction.otherwise, divergence, loop);
      } else if (instruction.kind === "for") {
        raise(instruction.index, divergence);
        visit(instruction.body, divergenceOf(instruction.index), instruction.index);
      } else if (instruction.kind === "barrier") {
        if (divergence === UNIFORM) continue;
        const problem = "a barrier is inside a branch or loop that can differ between invocations";
        throw new KernelError(kernel.name, problem, instruction.site);
      } else if (instruction.kind !== "store" && divergence === PER_INVOCATION) {
        const problem = "a fragment's control flow or address can differ within a subgroup";
        throw new KernelError(kernel.name, problem, instruction.site);
      }
    }
  }

  for (let before = -1; before !== changes;) {
    before = changes;
    visit(kernel.body, UNIFORM);
  }
  return new Set(divergences.keys());
}
