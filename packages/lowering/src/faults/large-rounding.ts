// For a driver whose `floor` and `roundEven` convert their operand to an integer. For a large or non-finite
// constant that is undefined, so its optimiser deletes the rest of the kernel.

import { rewrite } from "@samebit/kernel/internal";
import type { Instruction, Kernel } from "@samebit/kernel/ir";
import { hasOperation } from "../lowering.js";
import { formats, isBelow, type Float } from "../math/format.js";

function isRounding({ operation }: Instruction<"operation">): boolean {
  return operation === "floor" || operation === "roundEven";
}

/** A number too large to have a fraction is its own result, and the operation sees 0 in its place. */
export function guardRounding(kernel: Kernel): Kernel {
  if (!hasOperation(kernel, isRounding)) return kernel;
  return rewrite(kernel, () => (instruction, rewriter) => {
    if (instruction.kind !== "operation" || !isRounding(instruction)) return undefined;
    const [x] = instruction.operands.map((operand): Float => rewriter.expr(operand));
    if (!x) return undefined;
    const mayHaveFraction = isBelow(x, 2 ** formats[x.type].fractionBits);
    return mayHaveFraction.select(mayHaveFraction.select(x, 0).apply(instruction.operation), x);
  });
}
