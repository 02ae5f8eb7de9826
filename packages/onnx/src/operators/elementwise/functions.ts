// Transcendental functions. Those that core lacks are built from its own, in forms that neither cancel nor overflow early.

import { atan2, cos, erf, exp, log, sin, tan, tanh } from "@samebit/core";
import type { Operators } from "../operator.js";
import type { Floats } from "../types.js";
import { formula, unary } from "./define.js";

/** Past it, e⁻ˣ is lost beside eˣ, which f32 can still hold. */
const LARGE_EXPONENT = 80;
/** Past it, 1 is lost beside x², which f32 can still hold. */
const LARGE_ROOT = 1 << 28;

/** An odd function, from its values for positive arguments. Zeros and NaN are their own results. */
function odd(x: Floats, ofSize: (size: Floats) => Floats): Floats {
  const result = ofSize(x.abs());
  return x.lt(0).select(result.neg(), x.gt(0).select(result, x));
}

/** `moderate`, or eˣ/2 for a large x. That is finite a little further than eˣ is. */
function orHalfExp(x: Floats, moderate: Floats): Floats {
  const root = x.mul(0.5).exp();
  return x.gt(LARGE_EXPONENT).select(root.mul(0.5).mul(root), moderate);
}

/** `moderate`, or log 2x for a large x. */
const orLogTwice = (x: Floats, moderate: Floats): Floats =>
  x.gt(LARGE_ROOT).select(x.log().add(Math.LN2), moderate);

/** √(1 − x²). */
const otherLeg = (x: Floats): Floats => x.neg().add(1).mul(x.add(1)).sqrt();

function sinh(size: Floats): Floats {
  const grown = size.expm1();
  return orHalfExp(size, grown.add(grown.div(grown.add(1))).mul(0.5));
}

function cosh(size: Floats): Floats {
  const grown = size.exp();
  return orHalfExp(size, grown.add(grown.reciprocal()).mul(0.5));
}

function asinh(size: Floats): Floats {
  const squared = size.square();
  return orLogTwice(size, size.add(squared.div(squared.add(1).sqrt().add(1))).log1p());
}

function acosh(x: Floats): Floats {
  const excess = x.sub(1);
  return orLogTwice(x, excess.add(excess.sqrt().mul(x.add(1).sqrt())).log1p());
}

const atanh = (size: Floats): Floats => size.mul(2).div(size.neg().add(1)).log1p().mul(0.5);

export const functions: Operators = {
  Exp: unary(exp),
  Log: unary(log),
  Erf: unary(erf),
  Sin: unary(sin),
  Cos: unary(cos),
  Tan: unary(tan),
  Tanh: unary(tanh),
  Asin: formula((x) => atan2(x, otherLeg(x))),
  Acos: formula((x) => atan2(otherLeg(x), x)),
  Atan: formula((x) => atan2(x, 1)),
  Sinh: formula((x) => odd(x, sinh)),
  Cosh: formula((x) => cosh(x.abs())),
  Asinh: formula((x) => odd(x, asinh)),
  Acosh: formula(acosh),
  Atanh: formula((x) => odd(x, atanh)),
};
