// Each operation of the table with each type that it takes, and rows of operands to try it on.

import { isFloat, operations, type Operation, type ScalarType, type Signature } from "@samebit/kernel/ir";
import { Random, times } from "../random.js";
import { edges, ordinary } from "../values.js";

export interface Form extends Signature {
  readonly operation: Operation;
}

export type Row = readonly [a: number, b: number, c: number];

/** Every pair of edges, and a quarter as many ordinary rows. */
export const ROW_COUNT = 1280;

/** Their bits are defined by core's lowering, and the table's meaning is only near them. */
export const FUNCTIONS: readonly Operation[] = ["exp", "log", "tanh", "sin", "cos"];
/** The table gives them no meaning at all, so golden digests alone hold them. */
export const COMPOSITES: readonly Operation[] = ["erf", "erfc", "expm1", "log1p", "tan", "atan2", "pow"];

export const forms: readonly Form[] = (Object.keys(operations) as Operation[]).flatMap((operation) => {
  const { operands, result } = operations[operation];
  return operands.flatMap((operand) => {
    if (typeof result !== "object") return [{ operation, operand, result: result ?? operand }];
    const legal = (to: ScalarType): boolean => operation !== "convert" || isFloat(to) || isFloat(operand);
    return result
      .filter((to) => to !== operand && legal(to))
      .map((to) => ({ operation, operand, result: to }));
  });
});

export function formName({ operation, operand, result }: Form): string {
  return `${operation} ${operand}${result === operand ? "" : ` to ${result}`}`;
}

export function operandTypes({ operation, operand }: Form): ScalarType[] {
  return times(operations[operation].arity, (at) => (operation === "select" && at === 0 ? "bool" : operand));
}

export function usesF64({ operand, result }: Form): boolean {
  return operand === "f64" || result === "f64";
}

/** Whether its result shows the sign or payload of a NaN operand, which are unspecified. */
export function showsNaNBits({ operation, operand }: Form): boolean {
  return isFloat(operand) && ["bitcast", "lowWord", "highWord"].includes(operation);
}

function fit(form: Form, [a, b, c]: Row, random: Random): Row {
  switch (form.operation) {
    case "select":
      return [random.below(2), a, b];
    case "shl":
    case "shr":
      return [a, b & 31, 0];
    case "widenF16":
      return [a & 0xffff, 0, 0];
    case "fma":
      // Taking away the rounded product leaves its rounding error, which a split fma loses.
      return [a, b, random.oneIn(2) ? c : -operations.mul.meaning(form)(a, b, 0)];
    default:
      return [showsNaNBits(form) && Number.isNaN(a) ? 1 : a, b, c];
  }
}

/** All lie in the operation's domain. */
export function rowsOf(form: Form): Row[] {
  const random = new Random(2);
  const values = edges[form.operand];
  const rule = operations[form.operation];
  const inDomain = rule.domain?.(form) ?? (() => true);
  const any = (): number => ordinary(form.operand, random);
  return times(ROW_COUNT, (at) => {
    const [a = 0, b] = [values[at % values.length], values[Math.floor(at / values.length)]];
    const edgy = b !== undefined && (rule.arity > 1 || at < values.length);
    const row = fit(form, edgy ? [a, b, random.pick(values)] : [any(), any(), any()], random);
    return inDomain(row[0], row[1]) ? row : [1, 1, 1];
  });
}

/** Each edge once as the first operand, and once as the second. */
export function fewRowsOf(form: Form): Row[] {
  const { length } = edges[form.operand];
  const partner = (first: number): number =>
    operations[form.operation].arity > 1 ? (first + 5) % length : 0;
  return rowsOf(form).filter((_, at) => Math.floor(at / length) === partner(at % length));
}
