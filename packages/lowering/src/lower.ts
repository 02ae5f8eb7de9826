// From a kernel as written to one that a given device runs with the reference bits.

import type { Kernel } from "@samebit/kernel/ir";
import type { Capabilities } from "@samebit/plugin-api";
import type { Arithmetic } from "./arithmetic.js";
import { expandOperations } from "./expand.js";
import { remedyFaults } from "./faults/remedies.js";
import type { LowerOptions } from "./lowering.js";
import { splitMaskedAccesses } from "./masks.js";
import { packNarrowArrays } from "./pack.js";
import { protectRoundings } from "./protect.js";

/**
 * The result has the kernel's buffers and scalars in order. It may have one more scalar word, which must
 * be launched as 0. A kernel that needs nothing is given back as it is.
 */
export function lower(
  kernel: Kernel,
  { capabilities, arithmetic }: { readonly capabilities: Capabilities; readonly arithmetic: Arithmetic },
  options: LowerOptions,
): Kernel {
  const lowering = { ...options, capabilities, arithmetic, zeroWord: kernel.scalars.length };
  // Expansion comes first, since what it emits needs protecting too. Any pass can emit what meets a fault.
  const expanded = splitMaskedAccesses(expandOperations(kernel, lowering), capabilities);
  const exact = protectRoundings(expanded, lowering);
  return remedyFaults(packNarrowArrays(exact, capabilities), lowering);
}
