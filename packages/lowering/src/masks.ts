// Splits a masked access, on a device that has none for the element type. A count that covers the vector takes
// one plain access, and a smaller one goes element by element.

import { Expr, rewrite, type KernelBuilder } from "@samebit/kernel/internal";
import { isNarrow, someInstruction } from "@samebit/kernel/ir";
import type { Instruction, Kernel, KernelArray, Value, ValueType } from "@samebit/kernel/ir";
import type { Capabilities } from "@samebit/plugin-api";
import type { Word } from "./math/wide.js";

interface MaskedAccess {
  readonly array: KernelArray;
  readonly index: Word;
  readonly count: Word;
  readonly aligned: boolean;
}

function load(k: KernelBuilder, { array, index, count, aligned }: MaskedAccess, type: ValueType): Expr {
  const { emitter } = k;
  const { lanes } = type;
  const result = k.variable(new Expr(emitter, emitter.constant(0, type)));
  const whole = (): void => result.set(new Expr(emitter, emitter.load(array, index.value, lanes, aligned)));
  k.if(count.ge(lanes), whole, () => {
    const numbers = k.vector(Array.from({ length: lanes }, (_, lane) => k.u32(lane)));
    k.for(count, (lane) => {
      const element = new Expr(emitter, emitter.load(array, index.add(lane).value));
      result.set(numbers.eq(lane).select(element, result.get()));
    });
  });
  return result.get();
}

function store(k: KernelBuilder, { array, index, count, aligned }: MaskedAccess, vector: Expr): void {
  const { emitter } = k;
  const whole = (): void => emitter.store(array, index.value, vector.value, aligned);
  k.if(count.ge(vector.lanes), whole, () => {
    // A lane's number must be a constant, so this cannot be a loop.
    for (let lane = 0; lane < vector.lanes - 1; lane++)
      k.if(count.gt(lane), () => emitter.store(array, index.add(lane).value, vector.lane(lane).value));
  });
}

export function splitMaskedAccesses(
  kernel: Kernel,
  { maskedAccess = [], narrowStorage }: Capabilities,
): Kernel {
  // A packed array's lanes are not its elements.
  const types = maskedAccess.filter((type) => !isNarrow(type) || narrowStorage.includes(type));
  const isLacking = (one: Instruction): one is Instruction<"load" | "store"> & { count: Value } =>
    (one.kind === "load" || one.kind === "store") &&
    one.count !== undefined &&
    !types.includes(one.array.element);
  if (!someInstruction(kernel.body, isLacking)) return kernel;

  return rewrite(kernel, (k) => (old, rewriter) => {
    if (!isLacking(old)) return undefined;
    const [index, count] = [rewriter.expr<"u32">(old.index), rewriter.expr<"u32">(old.count)];
    const access = { array: rewriter.array(old.array), index, count, aligned: old.aligned };
    if (old.kind === "load") return load(k, access, old.result.type);
    store(k, access, rewriter.expr(old.value));
    return true;
  });
}
