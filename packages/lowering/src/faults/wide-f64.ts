// For a compiler that saves a value across a barrier at an alignment of 64 bytes, and then assumes its type's
// own. For 16 lanes of f64 that is 128, and the upper lanes come back wrong.
//
// An optimiser moves values across barriers, as when it hoists one out of a loop. So a kernel with a barrier
// keeps no such vector at all: each becomes two of 8 lanes.

import { Expr, rewrite, type KernelBuilder, type Rewriter } from "@samebit/kernel/internal";
import { hasBarrier, inputsOf, someInstruction, survey } from "@samebit/kernel/ir";
import type { Instruction, Kernel, Value, ValueType, Variable } from "@samebit/kernel/ir";

const HALF = { scalar: "f64", lanes: 8 } as const satisfies ValueType;
const FIRST_LANES = [0, HALF.lanes] as const;

const isWide = ({ type }: Value): boolean => type.scalar === "f64" && type.lanes > HALF.lanes;

function touchesWide(instruction: Instruction): boolean {
  return ("result" in instruction && isWide(instruction.result)) || inputsOf(instruction).some(isWide);
}

/** Replays instructions one half at a time. A half is named by its first lane. */
class Splitter {
  readonly #k: KernelBuilder;
  /** By the id of the wide value or variable, and then by first lane. */
  readonly #values = new Map<string, Value>();
  readonly #variables = new Map<string, Variable>();

  constructor(k: KernelBuilder, variables: Iterable<Variable>) {
    this.#k = k;
    for (const { id } of [...variables].filter(isWide)) {
      for (const first of FIRST_LANES) this.#variables.set(`${id} ${first}`, k.emitter.variable(HALF));
    }
  }

  /** Gives the new result, or `true` where there is none or it is wide, and so is kept here. */
  split(instruction: Instruction, rewriter: Rewriter): Expr | true {
    const { emitter } = this.#k;
    if (instruction.kind === "lane") {
      const lane = instruction.lane % HALF.lanes;
      const half = this.#half(instruction.vector, instruction.lane - lane, rewriter);
      return new Expr(emitter, emitter.lane(half, lane));
    }
    const halves = FIRST_LANES.flatMap((first) => this.#emit(instruction, first, rewriter) ?? []);
    if (!("result" in instruction)) return true;
    const { result } = instruction;
    if (!isWide(result))
      return new Expr(emitter, emitter.vector(halves.flatMap((half) => this.#lanes(half))));
    halves.forEach((half, at) => this.#values.set(`${result.id} ${at * HALF.lanes}`, half));
    return true;
  }

  #emit(instruction: Instruction, first: number, rewriter: Rewriter): Value | undefined {
    const { emitter } = this.#k;
    const half = (old: Value): Value => this.#half(old, first, rewriter);
    const index = (old: Value): Value => rewriter.expr(old).add(first).value;
    const count = (old?: Value): Value | undefined => old && rewriter.expr(old).max(first).sub(first).value;
    switch (instruction.kind) {
      case "constant":
        return emitter.constant(instruction.value, HALF);
      case "operation": {
        const { operation, operands, result } = instruction;
        return emitter.operation(operation, operands.map(half), result.type.scalar);
      }
      case "vector": {
        const lanes = instruction.lanes.slice(first, first + HALF.lanes);
        return emitter.vector(lanes.map((lane) => rewriter.expr(lane).value));
      }
      case "get":
        return emitter.get(this.#find(this.#variables, instruction.variable, first));
      case "set":
        emitter.set(this.#find(this.#variables, instruction.variable, first), half(instruction.value));
        return undefined;
      case "load": {
        const { array, aligned } = instruction;
        return emitter.load(
          rewriter.array(array),
          index(instruction.index),
          HALF.lanes,
          aligned,
          count(instruction.count),
        );
      }
      case "store": {
        const { array, value, aligned } = instruction;
        emitter.store(
          rewriter.array(array),
          index(instruction.index),
          half(value),
          aligned,
          count(instruction.count),
        );
        return undefined;
      }
      default:
        return emitter.fail(`${instruction.kind} takes no vector`);
    }
  }

  /** An operand of another type, such as a select's condition, is cut where it is used. */
  #half(old: Value, first: number, rewriter: Rewriter): Value {
    if (isWide(old)) return this.#find(this.#values, old, first);
    return this.#k.emitter.vector(this.#lanes(rewriter.expr(old).value, first));
  }

  #lanes(vector: Value, first = 0): Value[] {
    return Array.from({ length: HALF.lanes }, (_, lane) => this.#k.emitter.lane(vector, first + lane));
  }

  #find<T>(halves: ReadonlyMap<string, T>, { id }: Value, first: number): T {
    return halves.get(`${id} ${first}`) ?? this.#k.emitter.fail(`%${id} is used before it is defined`);
  }
}

export function splitWideF64(kernel: Kernel): Kernel {
  if (!hasBarrier(kernel.body) || !someInstruction(kernel.body, touchesWide)) return kernel;
  return rewrite(kernel, (k) => {
    const splitter = new Splitter(k, survey(kernel).variables);
    return (instruction, rewriter) =>
      touchesWide(instruction) ? splitter.split(instruction, rewriter) : undefined;
  });
}
