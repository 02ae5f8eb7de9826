// An element program computes each element of its outputs from the same element of its inputs. It knows
// nothing of memory, so it can run alone, be chained with others, or run inside the kernel that feeds it.

import type { Expr, KernelBuilder } from "@samebit/kernel/internal";
import { bitsOfF32, wordsOfF64, type ElementType } from "@samebit/kernel/ir";

export type ArgumentType = "f64" | "f32" | "i32" | "u32";

export interface ElementValues {
  /** Widened to their compute types, with a lane for each element in hand. */
  readonly inputs: readonly Expr[];
  /** The call's numbers; one lane each. */
  readonly arguments: readonly Expr[];
  /** The elements' row-major positions in the output. Only a program that `usesIndex` may read it. */
  readonly index: Expr<"u32">;
}

export interface ElementProgram {
  /** Equal keys mean equal programs, types included. */
  readonly key: string;
  readonly inputs: readonly ElementType[];
  readonly arguments: readonly ArgumentType[];
  readonly outputs: readonly ElementType[];
  readonly usesIndex?: boolean | undefined;
  /** Emits code with no branch, and gives each output in its compute type. Storing it narrows it. */
  emit(k: KernelBuilder, values: ElementValues): readonly Expr[];
}

export function copyProgram(type: ElementType): ElementProgram {
  return {
    key: `copy ${type}`,
    inputs: [type],
    arguments: [],
    outputs: [type],
    emit: (_, { inputs }) => inputs,
  };
}

/** A number as the words of an argument. */
export function argumentWords(type: ArgumentType, value: number): number[] {
  if (type === "f64") return wordsOfF64(value);
  return [type === "f32" ? bitsOfF32(value) : value >>> 0];
}
