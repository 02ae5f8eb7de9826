// What the probe asks of a device: small formulas, and operands on which each shortcut changes the answer.

import { isFloat, operations, type FloatType, type Operation, type ScalarType } from "@samebit/kernel/ir";
import { formats } from "./math/format.js";

/** An operand's name, a constant, or an operation on formulas. */
export type Formula = "a" | "b" | "c" | number | Application;
export interface Application {
  readonly operation: Operation;
  readonly operands: readonly Formula[];
  readonly to?: ScalarType;
}

export type Row = Readonly<Record<"a" | "b" | "c", number>>;

export interface Check {
  /** What a failure means, as the end of a sentence about the device. */
  readonly symptom: string;
  readonly formula: Application;
}

/** The faults of a device that never fuses `fma`, and of one that fuses it unless it has work in common. */
export const SPLITS_FMA = "does not fuse fma";
export const SPLITS_SHARED_FMA = "splits an fma that shares a product, a factor or an addend";

const of = (operation: Operation, ...operands: Formula[]): Application => ({ operation, operands });
const convert = (x: Formula, to: ScalarType): Application => ({ ...of("convert", x), to });
const bitsAs = (to: ScalarType, x: Formula = "a"): Application => ({ ...of("bitcast", x), to });
const either = (condition: Formula): Application => of("select", condition, "c", 2);

const FORMULAS: Readonly<Record<string, readonly Application[]>> = {
  "does not round to nearest even": [of("add", "a", "b"), of("sub", "a", "b"), of("mul", "a", "b")],
  [SPLITS_FMA]: [of("fma", "a", "b", "c")],
  [SPLITS_SHARED_FMA]: [
    of("fma", "a", "b", of("neg", of("mul", "a", "b"))),
    of("add", of("fma", "b", "a", "c"), of("mul", of("mul", "a", "b"), 2 ** -20)),
    of("fma", "a", "b", of("fma", "a", "b", "c")),
    of("fma", "a", "b", of("fma", "a", "c", "b")),
    of("select", of("lt", "a", "b"), of("fma", "a", "b", "c"), of("fma", "c", "c", "c")),
  ],
  "splits an fma of two constants": [of("fma", 1 / 3, 0.7, "c")],
  "rounds to integers wrongly": [of("floor", "a"), of("roundEven", "a")],
  "contracts a product and a sum": [of("add", of("mul", "a", "b"), "c"), of("sub", "c", of("mul", "a", "b"))],
  reassociates: [
    of("sub", of("add", "a", "b"), "a"),
    of("add", of("add", "a", 1), 2 ** 60),
    of("sub", of("add", "a", 2 ** 60), 2 ** 60),
    of("mul", of("mul", "a", 3), 7),
    of("add", of("mul", "a", "b"), of("mul", "a", "c")),
  ],
  "ignores NaN, infinities or the sign of zero": [
    of("mul", "a", 0),
    of("add", "a", 0),
    of("sub", 0, "a"),
    of("sub", "a", "a"),
    of("neg", of("sub", "a", "b")),
    either(of("ne", "a", "a")),
    either(of("not", of("lt", "a", "b"))),
    either(of("le", "a", Infinity)),
    of("select", of("lt", "a", "b"), "a", "b"),
  ],
};

/** The formulas that show whether an optional operation is exact. */
const OPTIONAL: Partial<Record<Operation, readonly Application[]>> = {
  div: [of("div", "a", "b"), of("div", "a", 3)],
  sqrt: [of("sqrt", "a")],
  minimum: [of("minimum", "a", "b")],
  maximum: [of("maximum", "a", "b")],
  widenF16: [of("widenF16", of("and", bitsAs("u32"), 0xffff))],
  narrowF16: [of("narrowF16", "a")],
  // The result is stored as an f32, which holds 24 bits.
  dotBytes: [of("and", of("dotBytes", bitsAs("i32"), bitsAs("i32", "b"), bitsAs("i32")), 0xffffff)],
};

/** Their formulas read the bits of an f32. */
const F32_ONLY: readonly Operation[] = ["widenF16", "narrowF16", "dotBytes"];

export function checksFor(type: FloatType, claimed: readonly Operation[]): Check[] {
  const conversions =
    type === "f32"
      ? [convert(bitsAs("u32"), "f32"), convert(bitsAs("i32"), "f32")]
      : [convert(convert("a", "f32"), "f64")];
  const optional = claimed.filter((operation) => type === "f32" || !F32_ONLY.includes(operation));
  return [
    ...Object.entries(FORMULAS),
    ["converts wrongly", conversions] as const,
    ...optional.map((operation) => [`has an inexact ${operation}`, OPTIONAL[operation] ?? []] as const),
  ].flatMap(([symptom, formulas]) => formulas.map((formula) => ({ symptom, formula })));
}

export const ROW_COUNT = 256;

export function rowsFor(type: FloatType): Row[] {
  const { fractionBits, bias } = formats[type];
  const [ulp, leastNormal] = [2 ** -fractionBits, 2 ** (1 - bias)];
  const greatest = (2 - ulp) * 2 ** bias;
  const edges = [0, -0, 1, Infinity, -Infinity, NaN, greatest, -0.25, leastNormal, -3 * ulp * leastNormal];
  const rows = edges.flatMap((a) => edges.map((b) => ({ a, b, c: -a })));
  // Ties: of sums and products, of integers, and of f32 and f16, among them f16's subnormals and its overflow.
  const ties = [1, 1 + ulp, 1 + 3 * ulp, 2.5, -3.5, 1 + 2 ** -24, 1 + 2 ** -11, 1 + 3 * 2 ** -11, 65520];
  for (const a of [...ties, 2 ** -25, 3 * 2 ** -25, 1 + 0x7c00 * ulp, 1 + 0xfe00 * ulp]) {
    rows.push({ a, b: ulp / 2, c: 1 }, { a: -a, b: 1.5, c: leastNormal });
  }
  // Read as a u32, this is just past a tie, which a conversion in two steps first rounds to.
  rows.push({ a: -2 * (1 + 0x81 * ulp), b: 1, c: 1 });
  // Full significands, from the multiples of irrational numbers. With c = −a·b, fma gives the product's error.
  const round = type === "f32" ? Math.fround : Number;
  for (let n = 1; rows.length < ROW_COUNT; n++) {
    const a = round((1 + ((n * Math.SQRT2) % 1)) * 2 ** ((n % 9) - 4));
    const b = round((1 + ((n * Math.PI) % 1)) * (n % 4 < 2 ? 1 : -1));
    rows.push({ a, b, c: n % 2 === 0 ? -a * b : Math.E * n });
  }
  return rows.map(({ a, b, c }) => ({ a: round(a), b: round(b), c: round(c) }));
}

/** A formula's value on each row. */
export interface Column {
  readonly type: ScalarType;
  readonly values: readonly number[];
  /** The formulas' values that it was computed from. */
  readonly inputs: readonly Column[];
}

/** By the table's meanings. */
export function expectedValues(formula: Formula, rows: readonly Row[], type: FloatType): Column {
  if (typeof formula === "number") {
    const constant = type === "f32" ? Math.fround(formula) : formula;
    return { type, values: rows.map(() => constant), inputs: [] };
  }
  if (typeof formula === "string") return { type, values: rows.map((row) => row[formula]), inputs: [] };

  const inputs = formula.operands.map((operand) => expectedValues(operand, rows, type));
  const operand = inputs[formula.operation === "select" ? 1 : 0]?.type ?? type;
  const rule = operations[formula.operation];
  const result = formula.to ?? (typeof rule.result === "string" ? rule.result : operand);
  const meaning = rule.meaning({ operand, result });
  const [a = [], b = a, c = a] = inputs.map(({ values }) => values);
  return { type: result, values: a.map((first, at) => meaning(first, b[at] ?? 0, c[at] ?? 0)), inputs };
}

/** Whether a device that flushes may differ on this row. */
export function meetsSubnormal({ type, values, inputs }: Column, row: number): boolean {
  const size = Math.abs(values[row] ?? 0);
  const leastNormal = isFloat(type) ? 2 ** (1 - formats[type].bias) : 0;
  // A device may flush before it rounds, and so lose a result that would have rounded up to a normal number.
  const subnormal = size > 0 && (inputs.length > 0 ? size <= leastNormal : size < leastNormal);
  return subnormal || inputs.some((input) => meetsSubnormal(input, row));
}
