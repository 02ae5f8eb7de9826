// The transcendental functions. Lowering builds each from exact operations.

import { defineOperator, unary, type Binary, type Unary } from "../operator.js";
import { FLOATS, type FloatDType } from "../types.js";

const within = (what: string): string => `${what}, within [its bound](numerics.md#functions)`;

export const exp: Unary<FloatDType> = unary("exp", FLOATS, within("eˣ"), (x) => x.exp());
/** The natural logarithm. */
export const log: Unary<FloatDType> = unary("log", FLOATS, within("The natural logarithm"), (x) => x.log());
/** `exp(x) − 1`, without the cancellation near zero. */
export const expm1: Unary<FloatDType> = unary("expm1", FLOATS, within("`exp(x) − 1`"), (x) =>
  x.apply("expm1"),
);
/** `log(1 + x)`, without the rounding of the sum. */
export const log1p: Unary<FloatDType> = unary("log1p", FLOATS, within("`log(1 + x)`"), (x) =>
  x.apply("log1p"),
);
export const tanh: Unary<FloatDType> = unary("tanh", FLOATS, within("The hyperbolic tangent"), (x) =>
  x.tanh(),
);
export const erf: Unary<FloatDType> = unary("erf", FLOATS, within("The error function"), (x) => x.erf());
/** `1 − erf(x)`, without the cancellation. */
export const erfc: Unary<FloatDType> = unary("erfc", FLOATS, within("`1 − erf(x)`"), (x) => x.apply("erfc"));
export const sin: Unary<FloatDType> = unary("sin", FLOATS, within("The sine"), (x) => x.sin());
export const cos: Unary<FloatDType> = unary("cos", FLOATS, within("The cosine"), (x) => x.cos());
export const tan: Unary<FloatDType> = unary("tan", FLOATS, within("The tangent"), (x) => x.apply("tan"));
/** `atan2(y, x)` is the angle of the point (x, y), from −π to π. */
export const atan2: Binary<FloatDType> = defineOperator({
  name: "atan2",
  summary: within("The angle of the point (x, y), from −π to π"),
  types: FLOATS,
  parameters: { y: "operand", x: "operand" },
  emit: (y, x) => y.apply("atan2", [x]),
});
