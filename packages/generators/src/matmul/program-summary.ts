// What a prologue costs and what it gives, from its instructions for one element.

import { buildKernel, narrow, widen } from "@samebit/kernel/internal";
import { computeType, isFloat, operations, signatureOf, walk } from "@samebit/kernel/ir";
import type { Kernel, Operation } from "@samebit/kernel/ir";
import type { ElementProgram } from "../elementwise/program.js";
import { pick } from "../lists.js";

export interface ProgramSummary {
  /** A rough count of machine instructions, on a device that keeps subnormals. */
  readonly instructions: number;
  /** The operations that compute with floats, which grants and flushing can affect. */
  readonly floatOperations: number;
  /**
   * The stored result for the inputs, followed by the arguments. It is NaN where the host cannot tell the bits that a
   * device would give.
   */
  evaluate(values: readonly number[]): number;
}

/** Only lowering defines their bits. */
const FUNCTIONS: readonly Operation[] = ["exp", "log", "tanh", "sin", "cos", "erf", "erfc"];
const FUNCTION_INSTRUCTIONS = 40;
/** Any other operation counts as one. */
const INSTRUCTIONS: Partial<Record<Operation, number>> = {
  bitcast: 0,
  minimum: 4,
  maximum: 4,
  narrowF16: 4,
  div: 12,
  sqrt: 12,
  quotient: 20,
  remainder: 20,
};

/** Each input and argument has a buffer of one element, in its compute type. */
function trace(program: ElementProgram): Kernel {
  return buildKernel({ name: "prologue", workgroupSize: 1 }, (k) => {
    const [inputs = [], numbers = []] = [program.inputs, program.arguments].map((types) =>
      types.map((type) => k.input("value", computeType(type)).load(0)),
    );
    const type = pick(program.outputs, 0);
    const result = pick(program.emit(k, { inputs, arguments: numbers, index: k.u32(0) }), 0);
    k.output("result", computeType(type)).store(0, widen(narrow(result, type), type));
  });
}

function evaluate({ buffers, body }: Kernel, given: readonly number[]): number {
  const values = new Map(given.map((value, at) => [pick(buffers, at).id, value]));
  const valueOf = ({ id }: { readonly id: number }): number => values.get(id) ?? NaN;
  for (const step of body) {
    if (step.kind === "store") return valueOf(step.value);
    if (step.kind === "constant") values.set(step.result.id, step.value);
    else if (step.kind === "load") values.set(step.result.id, valueOf(step.array));
    else if (step.kind === "get") values.set(step.result.id, valueOf(step.variable));
    else if (step.kind === "set") values.set(step.variable.id, valueOf(step.value));
    else if (step.kind === "operation" && !FUNCTIONS.includes(step.operation)) {
      const [a = 0, b = 0, c = 0] = step.operands.map(valueOf);
      const result = operations[step.operation].meaning(signatureOf(step))(a, b, c);
      // A NaN's bits are unspecified, and a later step could read them.
      if (Number.isNaN(result)) break;
      values.set(step.result.id, result);
    } else break;
  }
  return NaN;
}

const summaries = new WeakMap<ElementProgram, ProgramSummary>();

export function summaryOf(program: ElementProgram): ProgramSummary {
  const known = summaries.get(program);
  if (known) return known;
  const kernel = trace(program);
  let [instructions, floatOperations] = [0, 0];
  walk(kernel.body, (step) => {
    if (step.kind !== "operation") return;
    const { operation } = step;
    instructions += FUNCTIONS.includes(operation) ? FUNCTION_INSTRUCTIONS : (INSTRUCTIONS[operation] ?? 1);
    if (operation !== "bitcast" && isFloat(signatureOf(step).operand)) floatOperations++;
  });
  const summary: ProgramSummary = {
    instructions,
    floatOperations,
    evaluate: (given) => evaluate(kernel, given),
  };
  summaries.set(program, summary);
  return summary;
}
