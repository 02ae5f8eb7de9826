import { cast, pow, type Tensor } from "@samebit/core";
import type { Call } from "../call.js";
import type { Operators } from "../operator.js";
import { convert, inFloat, isFloat, widened, withoutWrapping } from "../types.js";
import type { Floats, Indices, Numbers } from "../types.js";

/** These exponents have steps of their own, whether or not they are known. Core's `pow` does as much for 2. */
const QUICK_POWERS = new Map<number, (x: Floats) => Floats>([
  [3, (x) => x.square().mul(x)],
  // As in C, −∞ gives +∞, and −0 gives +0.
  [0.5, (x) => x.eq(-Infinity).select(Infinity, x.sqrt().abs())],
]);

/** Past it, f32 has no odd numbers. */
const MAX_ODD = 1 << 24;

function knownExponent(call: Call, { dtype }: Floats): number | undefined {
  const { type, shape, data } = call.value(1);
  if (data?.length !== 1 || shape.length > call.shape(0).length) return undefined;
  const exponent = Number(data[0]);
  if (!isFloat(type) && Math.abs(exponent) > MAX_ODD) return undefined;
  return dtype === "f64" ? exponent : Math.fround(exponent);
}

function floatPower(call: Call, x: Floats): Floats {
  const known = knownExponent(call, x);
  if (known !== undefined) return QUICK_POWERS.get(known)?.(x) ?? pow(x, known);
  const given = call.tensor(1);
  const exponent = cast(given, x.dtype);
  const result = [...QUICK_POWERS].reduce<Floats>(
    (others, [value, steps]) => exponent.eq(value).select(steps(x), others),
    pow(x, exponent),
  );
  if (isFloat(given.dtype)) return result;
  const isNegative = (given as Indices).and(1).eq(1).and(x.lt(0));
  return isNegative.select(result.abs().neg(), result);
}

/** A whole exponent gives the exact result. Any other gives the float's, rounded toward zero. */
function integerPower(call: Call): Tensor {
  const [x, exponent] = [call.tensor(0) as Numbers, call.tensor(1)];
  const exactly = (whole: Tensor): Numbers =>
    withoutWrapping(call, [x, cast(whole, x.dtype)] as const, (a, b) => pow(a, b)) as Numbers;
  if (!isFloat(exponent.dtype)) return exactly(exponent);
  const real = widened(exponent);
  const isWhole = real.floor().eq(real);
  const rounded = convert(call, pow(cast(x, real.dtype), isWhole.select(0, real)), call.type(0));
  return isWhole.select(exactly(isWhole.select(real, 0)), rounded.tensor as Numbers);
}

export const power: Operators = {
  Pow: {
    run(call) {
      if (isFloat(call.type(0))) return inFloat(call, (x) => floatPower(call, x));
      return integerPower(call);
    },
  },
};
