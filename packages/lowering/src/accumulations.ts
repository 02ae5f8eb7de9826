// Finds the `fma`s that carry a running sum, as those of a matrix product's inner loop do.

import { walk, type Instruction, type Kernel, type Value } from "@samebit/kernel/ir";

/** Whether the write puts a value back in the variable or element that the read took it from. */
function returnsTo(write: Instruction<"set" | "store">, read: Instruction | undefined): boolean {
  if (write.kind === "set") return read?.kind === "get" && read.variable === write.variable;
  // Results are in buffers, where an epilogue may also update them in place.
  if (write.array.space === "buffer") return false;
  return read?.kind === "load" && read.array === write.array && read.index === write.index;
}

/** The `fma`s of each chain that takes its first addend from a place, and writes its result back there. */
export function accumulationSteps({ body }: Kernel): Set<Instruction<"operation">> {
  const definitions = new Map<Value, Instruction>();
  const steps = new Set<Instruction<"operation">>();
  walk(body, (instruction) => {
    if ("result" in instruction) definitions.set(instruction.result, instruction);
    if (instruction.kind !== "set" && instruction.kind !== "store") return;
    const chain: Instruction<"operation">[] = [];
    let source = definitions.get(instruction.value);
    while (source?.kind === "operation" && source.operation === "fma") {
      chain.push(source);
      const [, , addend] = source.operands;
      source = addend && definitions.get(addend);
    }
    if (returnsTo(instruction, source)) for (const step of chain) steps.add(step);
  });
  return steps;
}
