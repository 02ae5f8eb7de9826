// Replaces each operation that the device lacks, or whose subnormals it would lose, with others that it has.

import { KernelBuilder, rewrite, type Expr } from "@samebit/kernel/internal";
import { isFloat, isRequired, signatureOf } from "@samebit/kernel/ir";
import type { Instruction, Kernel, Operation, RequiredOperation, ScalarType } from "@samebit/kernel/ir";
import { atan2 } from "./math/arctangent.js";
import { divide, divideModerate, divideWithFma, squareRoot, type Divide } from "./math/division.js";
import { dotBytes } from "./math/dot-bytes.js";
import { erf, erfc } from "./math/error-function.js";
import { exp, expm1, log, log1p, tanh } from "./math/exponential.js";
import type { Float } from "./math/format.js";
import { narrowHalf, widenHalf } from "./math/half.js";
import { comparisons, maximum, minimum, selectBits } from "./math/ordering.js";
import { pow } from "./math/power.js";
import * as subnormals from "./math/subnormals.js";
import { cos, sin, tan } from "./math/trigonometry.js";
import { floor, integerToF32, roundEven } from "./math/whole-numbers.js";
import { flushes } from "./arithmetic.js";
import { sourceOptionsFor, hasOperation, pin, type Lowering } from "./lowering.js";

/** The operands have the types that the table of operations gives them. */
type Expansion = (...operands: never[]) => Expr;

/** Nothing outside the table defines a transcendental function's bits, so no claim to have one counts. */
const CAN_BE_EXACT: readonly Operation[] = [
  "div",
  "sqrt",
  "minimum",
  "maximum",
  "widenF16",
  "narrowF16",
  "dotBytes",
];

/** Required of every backend, yet wrong on some drivers. */
const WHOLE_NUMBERS = { floor, roundEven, convert: integerToF32 };

/** Whether a device that gets the operation wrong can do without it. */
export function isReplaceable(operation: Operation): boolean {
  return CAN_BE_EXACT.includes(operation) || operation in WHOLE_NUMBERS;
}

function isExact(operation: Operation, { capabilities, arithmetic }: Lowering): boolean {
  if (arithmetic.inexactOperations?.includes(operation)) return false;
  const claimed = capabilities.exactOperations.some((name) => name === operation);
  return isRequired(operation) || (claimed && CAN_BE_EXACT.includes(operation));
}

function isFast(operation: Operation, operand: ScalarType, lowering: Lowering): boolean {
  const offered =
    operand !== "f64" && lowering.capabilities.fastOperations.some((name) => name === operation);
  return offered && sourceOptionsFor(lowering).nativeFunctions;
}

/**
 * With fma emulated, a function is thousands of instructions, and a copy for each lane crashes SwiftShader.
 * So the lanes take turns in a loop, unless the device rations loop iterations.
 */
function loopOverLanes(compute: (x: Float, other: Float) => Float, lowering: Lowering): Expansion {
  return (x: Float, other?: Float) => {
    const { emulateFma } = sourceOptionsFor(lowering, x.type);
    if (x.lanes === 1 || !emulateFma || lowering.arithmetic.maxLoopIterations !== undefined)
      return compute(x, other ?? x);
    const k = new KernelBuilder(x.emitter);
    const [queue, others] = [k.variable(x), other && k.variable(other)];
    const advance = (waiting: Float, last: Float): Float =>
      k.vector([...Array.from({ length: x.lanes - 1 }, (_, lane) => waiting.lane(lane + 1)), last]);
    k.for(x.lanes, () => {
      const waiting = queue.get();
      const beside = others?.get() ?? waiting;
      queue.set(advance(waiting, compute(waiting.lane(0), beside.lane(0))));
      others?.set(advance(beside, beside.lane(0)));
    });
    return queue.get();
  };
}

function builtOperations(lowering: Lowering): Record<Exclude<Operation, RequiredOperation>, Expansion> {
  const hasFma = ({ type }: Float): boolean => type === "f32" && lowering.arithmetic.fusedFma;
  const moderate: Divide = (a, b) => {
    if (isExact("div", lowering) || isFast("div", a.type, lowering)) return a.div(b);
    return hasFma(a) ? divideModerate(a, b) : divide(a, b);
  };
  const div = (a: Float, b: Float): Float => (hasFma(a) ? divideWithFma(a, b) : divide(a, b));
  const anyQuotient = (a: Float, b: Float): Float =>
    isExact("div", lowering) && !flushes(lowering.arithmetic, a.type) ? a.div(b) : div(a, b);
  return {
    div,
    sqrt: squareRoot,
    minimum,
    maximum,
    widenF16: widenHalf,
    narrowF16: narrowHalf,
    dotBytes,
    exp: loopOverLanes(exp, lowering),
    log: loopOverLanes(log, lowering),
    tanh: loopOverLanes((x) => tanh(x, moderate), lowering),
    erf: loopOverLanes((x) => erf(x, moderate), lowering),
    erfc: loopOverLanes((x) => erfc(x, moderate), lowering),
    sin: loopOverLanes(sin, lowering),
    cos: loopOverLanes(cos, lowering),
    expm1: loopOverLanes(expm1, lowering),
    log1p: loopOverLanes(log1p, lowering),
    tan: loopOverLanes((x) => tan(x, moderate), lowering),
    atan2: loopOverLanes((y, x) => atan2(y, x, anyQuotient), lowering),
    pow: loopOverLanes((x, y) => pow(x, y, moderate), lowering),
  };
}

const KEEPING_SUBNORMALS: Partial<Record<Operation, Expansion>> = {
  ...comparisons,
  add: subnormals.add,
  sub: subnormals.subtract,
  mul: subnormals.multiply,
  fma: subnormals.fma,
  neg: subnormals.negate,
  select: selectBits,
  convert: (x: Float) => (x.type === "f32" ? subnormals.widenToF64(x) : subnormals.narrowToF32(x)),
};

/** Whether the device would flush a subnormal that the instruction has to keep. */
function losesSubnormals(step: Instruction<"operation">, lowering: Lowering): boolean {
  const { arithmetic, math, subnormals: mode } = lowering;
  if (math === "fast" || !(step.keepSubnormals ?? mode === "exact")) return false;
  const { operand, result } = signatureOf(step);
  // To an integer or an f16 a subnormal is zero anyway, and none comes from either.
  if (!isFloat(operand) || result === "i32" || result === "u32") return false;
  if (step.operation === "fma" && sourceOptionsFor(lowering, operand).emulateFma) return false;
  return flushes(arithmetic, step.operation === "convert" ? "f32" : operand);
}

export function expandOperations(kernel: Kernel, lowering: Lowering): Kernel {
  const built: Partial<Record<Operation, Expansion>> = { ...builtOperations(lowering), ...WHOLE_NUMBERS };

  function expansionOf(step: Instruction<"operation">): Expansion | undefined {
    const { operation } = step;
    if (losesSubnormals(step, lowering)) return KEEPING_SUBNORMALS[operation] ?? built[operation];
    const { operand, result } = signatureOf(step);
    if (operation === "convert" && (isFloat(operand) || result !== "f32")) return undefined;
    const approximated = isFast(operation, operand, lowering);
    if (!approximated && !isExact(operation, lowering)) return built[operation];
    // Compilers merge an f32 operation with the conversion after it, which skips the f32 rounding.
    const guarded = operation === "narrowF16" && (lowering.guardNarrowing?.(step) ?? true);
    return guarded ? (x: Float) => pin(x, lowering).apply("narrowF16") : undefined;
  }

  if (!hasOperation(kernel, (step) => expansionOf(step) !== undefined)) return kernel;
  return rewrite(kernel, () => (instruction, rewriter) => {
    if (instruction.kind !== "operation") return undefined;
    const operands = instruction.operands.map((operand) => rewriter.expr(operand));
    return expansionOf(instruction)?.(...(operands as never[]));
  });
}
