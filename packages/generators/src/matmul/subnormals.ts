// How a product keeps subnormals on a device that flushes them.
//
// A value with p fraction bits and exponent e is a multiple of 2^(e−p). So if the least exponents of a row and a
// column sum to at least 2p above that of the least normal number, each of their products is a multiple of that
// number, and so is every rounded sum of them. No subnormal can arise, and the device's own operations are exact.
// Testing the result instead would be unsound, since a flushed partial sum can decide a later tie.

import { isFloat, type ElementType } from "@samebit/kernel/ir";
import { flushes } from "@samebit/lowering";
import type { Capabilities } from "@samebit/plugin-api";
import type { Target } from "../plan.js";
import { isGpu, lineOfInvocations } from "./cost.js";
import { emulatesFma, isShortWhenEmulated } from "./legality.js";
import { extents, productType, type Box } from "./problem.js";
import { familyOf, type DirectVariant, type Variant } from "./variant.js";

/**
 * - `plain`: the device's own operations.
 * - `guarded`: each operation tests for subnormals, and emulates them.
 * - `repaired`: the plain kernel runs and the operands are scanned. A guarded kernel then computes again the
 *   elements that fail the bound above.
 */
export type SubnormalHandling = "plain" | "guarded" | "repaired";

/** The buffers that a repair binds beyond those of the plain kernel. */
export const REPAIR_BINDINGS = 2;

/** Products of f16 are multiples of 2^−48. */
export function mayLoseSubnormals(type: ElementType, { arithmetic, subnormals }: Target): boolean {
  const sum = productType(type);
  return subnormals !== "device" && type !== "f16" && isFloat(sum) && flushes(arithmetic, sum);
}

export function subnormalHandling(variant: Variant, type: ElementType, target: Target): SubnormalHandling {
  // Floats reach the matrix units only by a grant, whose error bounds leave out underflow.
  if (!mayLoseSubnormals(type, target) || variant.step === "units") return "plain";
  if (variant.step === "registered") return "repaired";
  // An emulated fma keeps subnormals already. A GPU's matrix–vector kernel waits for memory, which a scan would
  // read a second time.
  const waitsForMemory = isGpu(target.capabilities) && familyOf(variant) === "gemv";
  const isCheap = emulatesFma(type, target) || (waitsForMemory && isShortWhenEmulated(variant));
  return isCheap ? "guarded" : "repaired";
}

/** One kernel serves every layout. Four rows share each load of B, and more would lengthen the code for little. */
export function repairVariant(box: Box, capabilities: Capabilities): DirectVariant {
  const rows = extents(box).m === 1 ? 1 : 4;
  const tile = [rows, lineOfInvocations(capabilities)] as const;
  return { step: "direct", tile, block: [rows, 1], depth: 1, splits: 1, vectorLoads: false };
}
