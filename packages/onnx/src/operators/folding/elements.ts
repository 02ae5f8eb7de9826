// Elementwise work on the host, with the bits that a device gives.

import { invalidInput } from "../../errors.js";
import type { ElementType, Known } from "../../values/value.js";
import { broadcastShape } from "../axes.js";
import { isFloat } from "../types.js";
import { broadcast } from "./layout.js";
import { fromScalars, roundStep, scalarsOf, type Scalar } from "./scalars.js";

/** One step for each class of types that it takes. A float's must be exact or correctly rounded. */
export interface Arithmetic {
  readonly float?: (a: number, b: number) => number;
  readonly integer?: (a: bigint, b: bigint) => bigint;
  readonly bool?: (a: bigint, b: bigint) => bigint;
}

export const SUM: Arithmetic = { float: (a, b) => a + b, integer: (a, b) => a + b };
export const PRODUCT: Arithmetic = { float: (a, b) => a * b, integer: (a, b) => a * b };
export const LEAST: Arithmetic = { float: Math.min, integer: (a, b) => (a < b ? a : b) };
export const GREATEST: Arithmetic = { float: Math.max, integer: (a, b) => (a > b ? a : b) };

export function stepOf(arithmetic: Arithmetic, type: ElementType): (a: Scalar, b: Scalar) => Scalar {
  const step = isFloat(type) ? arithmetic.float : type === "bool" ? arithmetic.bool : arithmetic.integer;
  if (!step) throw invalidInput(`it does not take ${type}`);
  const exact = step as (a: Scalar, b: Scalar) => Scalar;
  return isFloat(type) ? (a, b) => roundStep(type, exact(a, b) as number) : exact;
}

/** The inputs broadcast against each other. */
export function mapElements(
  inputs: readonly Known[],
  type: ElementType,
  compute: (...elements: Scalar[]) => Scalar,
): Known {
  const shape = broadcastShape(inputs.map((input) => input.shape));
  const columns = inputs.map((input) => scalarsOf(broadcast(input, shape)));
  return fromScalars(type, shape, (index) => compute(...columns.map((column) => column[index] as Scalar)));
}
