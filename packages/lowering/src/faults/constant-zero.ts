// For a compiler that folds a constant +0 away: `x * 0` becomes 0 even for NaN, and `x + 0` keeps a −0.

import { rewrite } from "@samebit/kernel/internal";
import { isFloat, someInstruction, type Instruction, type Kernel } from "@samebit/kernel/ir";
import { opaqueZero, type Lowering } from "../lowering.js";

function isFloatZero(instruction: Instruction): instruction is Instruction<"constant"> {
  return (
    instruction.kind === "constant" &&
    isFloat(instruction.result.type.scalar) &&
    Object.is(instruction.value, 0)
  );
}

/** Each float zero comes from a scalar word, which the compiler cannot know. */
export function hideZeros(kernel: Kernel, lowering: Lowering): Kernel {
  if (!someInstruction(kernel.body, isFloatZero)) return kernel;
  return rewrite(kernel, (k) => (instruction) => {
    if (!isFloatZero(instruction)) return undefined;
    const { scalar, lanes } = instruction.result.type;
    return opaqueZero(k.emitter, lowering).apply("convert", [], scalar).splat(lanes);
  });
}
