// The table of elementwise operators. All the operands of one have the same type, but for a condition.

import type { Expr } from "@samebit/kernel/internal";
import { isFloat, type ElementType } from "@samebit/kernel/ir";
import { isFinite, type Float } from "@samebit/lowering";
import type { ElementProgram } from "../elementwise/program.js";
import { gelu, geluTanh, sigmoid, silu } from "./activations.js";
import { argumentAt, argumentType, inputAt, programOf } from "./define.js";

interface Operator {
  readonly types: readonly ElementType[];
  /** The operands' type when left out. */
  readonly result?: "bool";
  /** Its first operand is a bool tensor. */
  readonly conditional?: true;
  readonly emit: (...operands: Expr[]) => Expr;
}

const FLOATS = ["f64", "f32", "f16", "bf16"] as const;
const INTEGERS = ["i32", "u32", "i8"] as const;
const NUMBERS = [...FLOATS, ...INTEGERS] as const;
const ALL = [...NUMBERS, "bool"] as const;

const on = (types: Operator["types"], emit: Operator["emit"]): Operator => ({ types, emit });
const test = (types: Operator["types"], emit: Operator["emit"]): Operator => ({
  types,
  emit,
  result: "bool",
});

const ceil = (x: Expr): Expr => x.neg().floor().neg();

function sign(x: Expr): Expr {
  const positive = x.gt(0).cast(x.type);
  if (x.type === "u32") return positive;
  const signed = x.lt(0).select(-1, positive);
  return isFloat(x.type) ? x.isNaN().select(x, signed) : signed;
}

/** Whether dividing toward zero gave one more than dividing toward −∞. */
function roundedUp(a: Expr, b: Expr): Expr<"bool"> {
  return a
    .rem(b)
    .ne(0)
    .and(a.lt(0).xor(b.lt(0)));
}

const operators = {
  identity: on(ALL, (x) => x),
  add: on(NUMBERS, (a, b) => a.add(b)),
  subtract: on(NUMBERS, (a, b) => a.sub(b)),
  multiply: on(NUMBERS, (a, b) => a.mul(b)),
  divide: on(FLOATS, (a, b) => a.div(b)),
  floorDivide: on(INTEGERS, (a, b) => a.div(b).sub(roundedUp(a, b).cast(a.type))),
  remainder: on(INTEGERS, (a, b) => a.rem(b).add(roundedUp(a, b).select(b, 0))),
  minimum: on(NUMBERS, (a, b) => a.min(b)),
  maximum: on(NUMBERS, (a, b) => a.max(b)),
  clamp: on(NUMBERS, (x, least, most) => x.max(least).min(most)),
  negative: on(NUMBERS, (x) => x.neg()),
  abs: on(NUMBERS, (x) => x.abs()),
  sign: on(NUMBERS, sign),
  square: on(NUMBERS, (x) => x.mul(x)),
  relu: on(NUMBERS, (x) => x.max(0)),

  floor: on(FLOATS, (x) => x.floor()),
  ceil: on(FLOATS, ceil),
  trunc: on(FLOATS, (x) => x.lt(0).select(ceil(x), x.floor())),
  round: on(FLOATS, (x) => x.round()),
  sqrt: on(FLOATS, (x) => x.sqrt()),
  exp: on(FLOATS, (x) => x.exp()),
  log: on(FLOATS, (x) => x.log()),
  tanh: on(FLOATS, (x) => x.tanh()),
  erf: on(FLOATS, (x) => x.erf()),
  erfc: on(FLOATS, (x) => x.apply("erfc")),
  sin: on(FLOATS, (x) => x.sin()),
  cos: on(FLOATS, (x) => x.cos()),
  sigmoid: on(FLOATS, sigmoid),
  silu: on(FLOATS, silu),
  gelu: on(FLOATS, gelu),
  geluTanh: on(FLOATS, geluTanh),

  equal: test(ALL, (a, b) => a.eq(b)),
  notEqual: test(ALL, (a, b) => a.ne(b)),
  less: test(NUMBERS, (a, b) => a.lt(b)),
  lessEqual: test(NUMBERS, (a, b) => a.le(b)),
  greater: test(NUMBERS, (a, b) => a.gt(b)),
  greaterEqual: test(NUMBERS, (a, b) => a.ge(b)),
  isNan: test(FLOATS, (x) => x.isNaN()),
  isInf: test(FLOATS, (x) =>
    isFinite(x as Float)
      .or(x.isNaN())
      .not(),
  ),
  logicalAnd: on(["bool"], (a, b) => a.and(b)),
  logicalOr: on(["bool"], (a, b) => a.or(b)),
  logicalXor: on(["bool"], (a, b) => a.xor(b)),
  logicalNot: on(["bool"], (x) => x.not()),
  where: { ...on(ALL, (condition, a, b) => condition.select(a, b)), conditional: true },
} as const satisfies Record<string, Operator>;

export type OperatorName = keyof typeof operators;

export function operatorTypes(name: OperatorName): readonly ElementType[] {
  return operators[name].types;
}

/** `sources` says of each operand whether it is the program's next input or its next argument. */
export function operatorProgram(
  name: OperatorName,
  type: ElementType,
  sources: readonly ("input" | "argument")[],
): ElementProgram {
  return programOf(`${name} ${type} ${sources.join()}`, () => {
    const { result, conditional, emit }: Operator = operators[name];
    const inputs = sources.filter((source) => source === "input");
    return {
      inputs: inputs.map((_, at) => (conditional && at === 0 ? "bool" : type)),
      arguments: sources.slice(inputs.length).map(() => argumentType(type)),
      output: result ?? type,
      emit(values) {
        const taken = { input: 0, argument: 0 };
        const operands = sources.map((source) => {
          if (source === "input") return inputAt(values, taken.input++);
          const spread = argumentAt(values, taken.argument++).splat(values.index.lanes);
          return type === "bool" ? spread.ne(0) : spread;
        });
        return emit(...operands);
      },
    };
  });
}
