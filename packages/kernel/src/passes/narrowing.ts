// The proofs of the `narrowing-proof` optimisation. A compiler may fold an f32 operation into the f16
// conversion after it, and so round once where the program rounds twice. A guard prevents that; it is
// needless where both ways give the same result.

import type { Instruction, Kernel, Value } from "../ir/kernel.js";
import { inputsOf, someInstruction, walk } from "../ir/walk.js";

const EXACT = "the f32 operations are exact";
/** f32 has at least 2p + 2 bits for f16's p = 11, which makes rounding such a sum twice harmless. */
const SUM = "the value is a sum or difference of two f16 values";

const isNarrowing = (instruction: Instruction): boolean =>
  instruction.kind === "operation" && instruction.operation === "narrowF16";

/** Each `narrowF16` of the kernel, with why it needs no guard, or `undefined` where it does. */
export function proveNarrowings(kernel: Kernel): Map<Instruction, string | undefined> {
  const definitions = new Map<number, Instruction>();
  const proofs = new Map<number, string | undefined>();
  const narrowings = new Map<Instruction, string | undefined>();
  if (!someInstruction(kernel.body, isNarrowing)) return narrowings;

  function isF16({ id }: Value): boolean {
    const definition = definitions.get(id);
    return definition?.kind === "operation" && definition.operation === "widenF16";
  }

  /** For an instruction that only chooses or moves values: it is as safe as they are. */
  function inherit(values: readonly Value[]): string | undefined {
    const inherited = values.map(({ id }) => proofs.get(id));
    return inherited.includes(undefined) ? undefined : inherited.includes(SUM) ? SUM : EXACT;
  }

  function prove(instruction: Instruction): string | undefined {
    if (instruction.kind === "constant" || instruction.kind === "scalar") return EXACT;
    // A compiler can forward a store to a later load, and only a read-only buffer has none.
    if (instruction.kind === "load")
      return instruction.array.space === "buffer" && !instruction.array.writable ? EXACT : undefined;
    if (instruction.kind === "lane") return inherit([instruction.vector]);
    if (instruction.kind === "vector") return inherit(instruction.lanes);
    if (instruction.kind !== "operation") return undefined;
    const { operation, operands } = instruction;
    if (operation === "widenF16") return EXACT;
    if (operation === "mul") return operands.every(isF16) ? EXACT : undefined;
    if (operation === "add" || operation === "sub") return operands.every(isF16) ? SUM : undefined;
    if (operation === "select") return inherit(operands.slice(1));
    return operation === "neg" || operation === "minimum" || operation === "maximum"
      ? inherit(operands)
      : undefined;
  }

  walk(kernel.body, (instruction) => {
    if (!("result" in instruction)) return;
    definitions.set(instruction.result.id, instruction);
    proofs.set(instruction.result.id, prove(instruction));
    if (isNarrowing(instruction)) narrowings.set(instruction, inherit(inputsOf(instruction)));
  });
  return narrowings;
}
