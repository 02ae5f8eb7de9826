// What the probe found of a device, and how to say it to a user.

import type { FloatType, Operation } from "@samebit/kernel/ir";

/** Plain JSON. Lowering makes up for each shortfall; an absent field means that there is none. */
export interface Arithmetic {
  /** f32 `fma` rounds once. Where it does not it is emulated, and kernels should keep few of them in their code. */
  readonly fusedFma: boolean;
  /** f32 operations keep subnormals. */
  readonly subnormals: boolean;
  /** f64 is present and can be made exact. */
  readonly f64: boolean;
  readonly splitsF64Fma?: boolean | undefined;
  /** Its compiler multiplies out an `fma` whose factors are both constants, and so rounds twice. */
  readonly foldsFma?: boolean | undefined;
  readonly flushesF64?: boolean | undefined;
  /** Its compiler may contract, reassociate, or assume that there is no NaN, infinity or −0. */
  readonly rearranges?: boolean | undefined;
  /** Operations that the device has and gets wrong, and which are built from others instead. */
  readonly inexactOperations?: readonly Operation[] | undefined;
  /** The loop iterations, all loops together, after which the device cuts an invocation short. */
  readonly maxLoopIterations?: number | undefined;
}

/** Whether sums, products and users' kernels keep subnormals everywhere, or do as the device does. */
export type Subnormals = "exact" | "device";

export function splitsFma(arithmetic: Arithmetic, type: FloatType): boolean {
  return type === "f32" ? !arithmetic.fusedFma : arithmetic.splitsF64Fma === true;
}

export function flushes(arithmetic: Arithmetic, type: FloatType): boolean {
  return type === "f32" ? !arithmetic.subnormals : arithmetic.flushesF64 === true;
}

/** A sentence or two for each shortfall that a user can notice. */
export interface ArithmeticNotes {
  readonly emulatedFma?: string;
  readonly flushedSubnormals?: string;
}

const LEAST_NORMAL = { f32: "1.2e-38", f64: "2.2e-308" } as const;

export function describeArithmetic(arithmetic: Arithmetic): ArithmeticNotes {
  const types = arithmetic.f64 ? (["f32", "f64"] as const) : (["f32"] as const);
  const split = types.filter((type) => splitsFma(arithmetic, type));
  const flushed = types.filter((type) => flushes(arithmetic, type));
  const emulatedFma =
    `The device has no fused multiply-add for ${split.join(" or ")}, so it is emulated: exact, but many ` +
    `times slower. The fast-math grant uses the device's own, and gives up the same bits.`;
  const flushedSubnormals =
    `The device flushes subnormals (${flushed.map((type) => `${type} below ${LEAST_NORMAL[type]}`).join(", ")}) ` +
    `to zero, so they are emulated: exact, but slower where they could occur.`;
  return { ...(split.length > 0 && { emulatedFma }), ...(flushed.length > 0 && { flushedSubnormals }) };
}
