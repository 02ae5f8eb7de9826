// What the passes of one lowering share.

import { wgslOptions, type WgslOptions } from "@samebit/compiler-options";
import { Expr, type Emitter } from "@samebit/kernel/internal";
import { someInstruction, type FloatType, type Instruction, type Kernel } from "@samebit/kernel/ir";
import type { Capabilities } from "@samebit/plugin-api";
import { bitsOf, fromBits, type Float } from "./math/format.js";
import { Wide } from "./math/wide.js";
import { splitsFma, type Arithmetic, type Subnormals } from "./arithmetic.js";

export interface LowerOptions {
  readonly math: "strict" | "fast";
  /** Decides for the operations that have no `keepSubnormals` mark. Fast math keeps none. */
  readonly subnormals: Subnormals;
  /** Whether a native `narrowF16` of the kernel is kept apart from the operation before it. All are by default. */
  readonly guardNarrowing?: ((instruction: Instruction<"operation">) => boolean) | undefined;
  /** The pipeline is checked on a known answer before it is used, so its running sums need no pins. */
  readonly hasKnownAnswer?: boolean | undefined;
}

export interface Lowering extends LowerOptions {
  readonly capabilities: Capabilities;
  readonly arithmetic: Arithmetic;
  /** The number of the scalar word that is zero at run time, which is appended when it is first needed. */
  readonly zeroWord: number;
}

/**
 * What the source must do for itself, for one float type. WGSL has no compiler switch, so its options are
 * exactly these choices; they serve any device whose compiler the probe found wanting.
 */
export function sourceOptionsFor({ math, arithmetic }: Lowering, type: FloatType = "f32"): WgslOptions {
  const device = { fusedFma: !splitsFma(arithmetic, type), reassociates: arithmetic.rearranges === true };
  return wgslOptions({ math, device });
}

/** A zero that the compiler cannot see. */
export function opaqueZero(emitter: Emitter, { zeroWord }: Lowering): Expr<"u32"> {
  if (emitter.scalars.length === zeroWord) emitter.scalarWord({ name: "opaque zero", type: "u32" });
  return new Expr(emitter, emitter.scalar(zeroWord));
}

/**
 * The same float, of which the compiler knows nothing: a zero that it cannot see is added to the bits.
 * With XOR in place of the addition, two pins in a row would cancel.
 */
export function pin(x: Float, lowering: Lowering): Float {
  const bits = bitsOf(x);
  const zero = opaqueZero(x.emitter, lowering);
  return fromBits(new Wide(bits.words.with(0, bits.word(0).add(zero))));
}

/** Lets a pass with nothing to do skip its rewrite. */
export function hasOperation(
  kernel: Kernel,
  test: (instruction: Instruction<"operation">) => boolean,
): boolean {
  return someInstruction(kernel.body, (instruction) => instruction.kind === "operation" && test(instruction));
}
