// Older releases of Mesa's software driver give an invocation 65,535 turns for all its loops. After that, each
// loop ends at its first turn. This was seen on 22.3 and not on 26.2. No rewrite lifts the bound, so kernels get
// one more buffer, the guard: a short loop at their end records there that it was passed, and the launch fails.

import { someInstruction } from "@samebit/kernel/ir";
import type { BufferArray, Instruction, Kernel, Value } from "@samebit/kernel/ir";
import type { AdapterFacts } from "./addon.js";

const MESA_26_2 = (26 << 22) | (2 << 12);

/** The guard's words before a launch: whether loops were cut short, and the last loop's turns, padded to 16 bytes. */
export const GUARD_WORDS = [0, 2, 0, 0] as const;
const GuardWord = { cutShort: 0, turns: 1 } as const;

/** What is left for the kernel, once the guard's loop has had its turns. */
export const MAX_LOOP_ITERATIONS = 65_532;

export const LOOP_LIMIT_MESSAGE =
  "Vulkan: this release of lavapipe ends a kernel's loops after 65,535 turns, so the result would be wrong. " +
  "Use the cpu device, or Mesa 26.2 or later";

export function isOldLavapipe({ driverName, driverVersion }: AdapterFacts): boolean {
  return driverName === "llvmpipe" && driverVersion < MESA_26_2;
}

export function withGuard(kernel: Kernel): Kernel {
  // The kernel's own ids are not negative.
  let lastId = 0;
  const fresh = (scalar: Value["type"]["scalar"] = "u32"): Value => ({
    id: --lastId,
    type: { scalar, lanes: 1 },
  });
  const guard: BufferArray = { id: --lastId, name: "guard", element: "u32", space: "buffer", writable: true };
  const body = [...kernel.body];
  const emit = (make: (result: Value) => Instruction, result = fresh()): Value => {
    body.push(make(result));
    return result;
  };
  const constant = (value: number): Value => emit((result) => ({ kind: "constant", result, value }));
  const word = (at: number): { array: BufferArray; index: Value; aligned: false } => ({
    array: guard,
    index: constant(at),
    aligned: false,
  });
  const load = (at: number): Value => {
    const access = word(at);
    return emit((result) => ({ kind: "load", result, ...access }));
  };

  if (someInstruction(kernel.body, ({ kind }) => kind === "for")) {
    const [start, one, end] = [constant(0), constant(1), load(GuardWord.turns)];
    const [index, variable] = [fresh(), fresh()];
    body.push({ kind: "set", variable, value: start });
    body.push({ kind: "for", index, start, end, step: one, body: [{ kind: "set", variable, value: index }] });
    const operands = [emit((result) => ({ kind: "get", result, variable })), one];
    const condition = emit(
      (result) => ({ kind: "operation", operation: "ne", operands, result }),
      fresh("bool"),
    );
    const report: Instruction = { kind: "store", ...word(GuardWord.cutShort), value: one };
    body.push({ kind: "if", condition, then: [report], otherwise: [] });
  }
  return { ...kernel, buffers: [...kernel.buffers, guard], body };
}
