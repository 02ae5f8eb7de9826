// A prologue's instructions for one element, which tell what it costs, and can be run again in other ways.

import { buildKernel, narrow, widen } from "@samebit/kernel/internal";
import { computeType, isFloat, operations, signatureOf, walk } from "@samebit/kernel/ir";
import type { Instruction, Kernel, Operation } from "@samebit/kernel/ir";
import type { ElementProgram } from "../elementwise/program.js";
import { pick } from "../lists.js";

export interface ProgramSummary {
  /** A rough count of machine instructions, on a device that keeps subnormals. */
  readonly instructions: number;
  /** The operations that compute with floats, which grants and flushing can affect. */
  readonly floatOperations: number;
  /** Those of them that `isScannable` holds for. */
  readonly scannableOperations: number;
  /** Each input and argument has a buffer of one element. It stores the result's bits, and then their value. */
  readonly trace: Kernel;
}

/** Only lowering defines their bits. */
const FUNCTIONS: readonly Operation[] = [
  ...(["exp", "log", "tanh", "sin", "cos", "erf", "erfc"] as const),
  ...(["expm1", "log1p", "tan", "atan2", "pow"] as const),
];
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

/** Whether a scan can tell from its operands alone that it meets no subnormal. */
export function isScannable({ operation, result }: Instruction<"operation">): boolean {
  return isFloat(result.type.scalar) && (operation === "add" || operation === "sub" || operation === "mul");
}

function traceOf(program: ElementProgram): Kernel {
  return buildKernel({ name: "prologue", workgroupSize: 1 }, (k) => {
    const [inputs = [], numbers = []] = [program.inputs, program.arguments].map((types) =>
      types.map((type) => k.input("value", computeType(type)).load(0)),
    );
    const type = pick(program.outputs, 0);
    const result = pick(program.emit(k, { inputs, arguments: numbers, index: k.u32(0) }), 0);
    k.output("bits", type).store(0, result);
    k.output("value", computeType(type)).store(0, widen(narrow(result, type), type));
  });
}

/** Gives a meaning to each instruction that makes a value. */
export interface Interpreter<T> {
  constant(step: Instruction<"constant">): T;
  /** `undefined` ends the run. */
  operation(step: Instruction<"operation">, operands: readonly T[]): T | undefined;
}

const summaries = new WeakMap<ElementProgram, ProgramSummary>();

export function summaryOf(program: ElementProgram): ProgramSummary {
  const known = summaries.get(program);
  if (known) return known;
  const trace = traceOf(program);
  let [instructions, floatOperations, scannableOperations] = [0, 0, 0];
  walk(trace.body, (step) => {
    if (step.kind !== "operation") return;
    const { operation } = step;
    instructions += FUNCTIONS.includes(operation) ? FUNCTION_INSTRUCTIONS : (INSTRUCTIONS[operation] ?? 1);
    if (operation !== "bitcast" && isFloat(signatureOf(step).operand)) floatOperations++;
    if (isScannable(step)) scannableOperations++;
  });
  const summary = { instructions, floatOperations, scannableOperations, trace };
  summaries.set(program, summary);
  return summary;
}

/** Runs a program on its inputs followed by its arguments. A bool is given as a u32. */
export function interpret<T>(
  program: ElementProgram,
  given: readonly T[],
  interpreter: Interpreter<T>,
): { readonly bits: T; readonly value: T } | undefined {
  const { buffers, body } = summaryOf(program).trace;
  const values = new Map<number, T | undefined>(given.map((value, at) => [pick(buffers, at).id, value]));
  for (const step of body) {
    if (step.kind === "constant") values.set(step.result.id, interpreter.constant(step));
    else if (step.kind === "load") values.set(step.result.id, values.get(step.array.id));
    else if (step.kind === "get") values.set(step.result.id, values.get(step.variable.id));
    else if (step.kind === "set") values.set(step.variable.id, values.get(step.value.id));
    else if (step.kind === "store") values.set(step.array.id, values.get(step.value.id));
    else if (step.kind === "operation") {
      const result = interpreter.operation(
        step,
        step.operands.flatMap(({ id }) => values.get(id) ?? []),
      );
      if (result === undefined) return undefined;
      values.set(step.result.id, result);
    } else return undefined;
  }
  const [bits, value] = buffers.slice(-2).map(({ id }) => values.get(id));
  return bits === undefined || value === undefined ? undefined : { bits, value };
}

/** The result as it would be stored, or `undefined` where the host cannot tell the bits that a device would give. */
export function evaluate(program: ElementProgram, given: readonly number[]): number | undefined {
  return interpret(program, given, {
    constant: ({ value }) => value,
    operation(step, [a = 0, b = 0, c = 0]) {
      if (FUNCTIONS.includes(step.operation)) return undefined;
      const result = operations[step.operation].meaning(signatureOf(step))(a, b, c);
      // A NaN's bits are unspecified, and a later step could read them.
      return Number.isNaN(result) ? undefined : result;
    },
  })?.value;
}
