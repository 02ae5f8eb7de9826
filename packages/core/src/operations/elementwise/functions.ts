// The transcendental functions. Lowering builds each from exact operations.

import { unary, type Unary } from "../operator.js";
import { FLOATS, type FloatDType } from "../types.js";

const within = (what: string): string => `${what}, within [its bound](numerics.md#functions)`;

export const exp: Unary<FloatDType> = unary("exp", FLOATS, within("eˣ"), (x) => x.exp());
/** The natural logarithm. */
export const log: Unary<FloatDType> = unary("log", FLOATS, within("The natural logarithm"), (x) => x.log());
export const tanh: Unary<FloatDType> = unary("tanh", FLOATS, within("The hyperbolic tangent"), (x) =>
  x.tanh(),
);
export const erf: Unary<FloatDType> = unary("erf", FLOATS, within("The error function"), (x) => x.erf());
/** `1 − erf(x)`, without the cancellation. */
export const erfc: Unary<FloatDType> = unary("erfc", FLOATS, within("`1 − erf(x)`"), (x) => x.apply("erfc"));
export const sin: Unary<FloatDType> = unary("sin", FLOATS, within("The sine"), (x) => x.sin());
export const cos: Unary<FloatDType> = unary("cos", FLOATS, within("The cosine"), (x) => x.cos());
