// Recognises a user's kernel in which invocation i stores element i, and nothing else. That is what lets
// it take part in fusion: as a producer, or, where it also loads only element i, as an element program.

import { narrow, Rewriter, widen, type Expr } from "@samebit/kernel/internal";
import { inputsOf, walk, type Block, type Instruction, type Kernel, type Value } from "@samebit/kernel/ir";
import type { ElementProgram } from "../elementwise/program.js";

import { globalAxis } from "./affine.js";

export interface PerElement {
  /** The value of `globalId.x`. */
  readonly index: Value;
  /** The `n` of an enclosing `if (i < n)`. */
  readonly bound: Instruction<"scalar" | "constant"> | undefined;
  /** The kernel's body, with that `if` opened. */
  readonly body: Block;
}

export function findPerElement(kernel: Kernel): PerElement | undefined {
  const [, height, depth] = kernel.workgroupSize;
  const definitions = new Map<Value, Instruction>();
  const writes: Instruction[] = [];
  walk(kernel.body, (instruction) => {
    if ("result" in instruction) definitions.set(instruction.result, instruction);
    const loads = instruction.kind === "load" || instruction.kind === "fragmentLoad";
    if ("array" in instruction && instruction.array.space === "buffer" && !loads) writes.push(instruction);
  });
  const index = kernel.body
    .flatMap((one) => ("result" in one ? one.result : []))
    .find((value) => globalAxis(value, definitions, kernel.workgroupSize) === "x");
  if (!index || height * depth > 1) return undefined;

  const last = kernel.body.at(-1);
  const test =
    last?.kind === "if" && last.otherwise.length === 0 ? definitions.get(last.condition) : undefined;
  const [left, right] = test?.kind === "operation" && test.operation === "lt" ? test.operands : [];
  const limit = left === index && right ? definitions.get(right) : undefined;
  const bound = limit?.kind === "scalar" || limit?.kind === "constant" ? limit : undefined;
  const body = bound && last?.kind === "if" ? [...kernel.body.slice(0, -1), ...last.then] : kernel.body;

  const own = (write: Instruction): boolean =>
    write.kind === "store" && write.index === index && write.value.type.lanes === 1 && body.includes(write);
  const stored = ({ id }: { id: number }): boolean =>
    writes.some((write) => "array" in write && write.array.id === id);
  const complete = writes.length > 0 && kernel.buffers.every((buffer) => !buffer.writable || stored(buffer));
  return complete && writes.every(own) ? { index, bound, body } : undefined;
}

/** The buffers that the kernel loads from, by their numbers. */
export function loadedBuffers(kernel: Kernel): number[] {
  const loaded = new Set<number>();
  walk(kernel.body, (instruction) => {
    if (instruction.kind === "load" || instruction.kind === "fragmentLoad") loaded.add(instruction.array.id);
  });
  return kernel.buffers.flatMap(({ id }, binding) => (loaded.has(id) ? binding : []));
}

/** Its inputs are the `loadedBuffers`, its outputs the writable ones, and its arguments the scalar words. */
export function asElementProgram(
  kernel: Kernel,
  { index, bound, body }: PerElement,
  key: string,
): ElementProgram | undefined {
  // An access before the bounds test may be out of range, which a checking device has to see.
  if (bound && kernel.body.some((instruction) => "array" in instruction)) return undefined;
  /** Values that depend on where an invocation is, in some other way than through the index. */
  const placed = new Set<Value>();
  const kept: Instruction[] = [];
  let usesIndex = false;
  for (const instruction of body) {
    const inputs =
      instruction.kind === "store"
        ? [instruction.value]
        : instruction.kind === "load"
          ? []
          : inputsOf(instruction);
    if ("result" in instruction && instruction.result === index) continue;
    if (
      instruction.kind === "builtin" ||
      (instruction.kind === "operation" && inputs.some((input) => placed.has(input)))
    ) {
      placed.add(instruction.result);
      continue;
    }
    const plain = ["constant", "scalar", "operation", "load", "store"].includes(instruction.kind);
    const elsewhere =
      "array" in instruction && (instruction.index !== index || instruction.array.space !== "buffer");
    const wide = "result" in instruction && instruction.result.type.lanes > 1;
    if (!plain || elsewhere || wide || inputs.some((input) => placed.has(input))) return undefined;
    usesIndex ||= inputs.includes(index);
    kept.push(instruction);
  }

  const loaded = loadedBuffers(kernel).flatMap((binding) => kernel.buffers[binding] ?? []);
  const written = kernel.buffers.filter(({ writable }) => writable);
  return {
    key,
    inputs: loaded.map(({ element }) => element),
    arguments: kernel.scalars.map(({ type }) => type),
    outputs: written.map(({ element }) => element),
    usesIndex,
    emit(k, values) {
      const { lanes } = values.index;
      const contents = new Map<number, Expr>();
      for (const [at, { id, element }] of loaded.entries()) {
        const input = values.inputs[at];
        if (input) contents.set(id, narrow(input, element));
      }
      const replay = new Rewriter(k, (instruction, rewriter) => {
        if (instruction.kind === "constant") return (rewriter.copy(instruction) as Expr).splat(lanes);
        if (instruction.kind === "scalar") return values.arguments[instruction.word]?.splat(lanes);
        if (instruction.kind === "load") return contents.get(instruction.array.id);
        if (instruction.kind !== "store") return undefined;
        contents.set(instruction.array.id, rewriter.expr(instruction.value));
        return true;
      });
      replay.define(index, values.index);
      replay.block(kept);
      return written.flatMap(({ id, element }) => {
        const carrier = contents.get(id);
        return carrier ? widen(carrier, element) : [];
      });
    },
  };
}
