// The Euclidean norm in one pass, by Blue's method: elements whose squares could overflow or underflow are scaled,
// and summed apart from the others. It is a stored format, written out in docs/reductions.md.

import type { Expr } from "@samebit/kernel/internal";
import type { FloatType } from "@samebit/kernel/ir";
import { formats, highOf, isZero, SIGN, type Float } from "@samebit/lowering";
import { pick } from "../lists.js";
import { sumFold, type Statistic } from "./statistics.js";

/**
 * Exponents of two. From `small` to below `large`, squares are normal and 2³¹ of them have a finite sum. `scale`
 * brings every other element within those limits. A middle sum below `tiny` can be scaled up twice.
 */
const EXPONENTS = {
  f32: { small: -63, large: 48, scale: 86, tiny: -46 },
  f64: { small: -511, large: 496, scale: 563, tiny: -104 },
};

/** By a shift, since engines differ on `**`. */
const powerOfTwo = (exponent: number): number =>
  exponent < 0 ? 1 / powerOfTwo(-exponent) : Number(1n << BigInt(exponent));

export function euclideanNorm(type: FloatType): Statistic {
  const { small, large, scale, tiny } = EXPONENTS[type];
  const [up, down] = [powerOfTwo(scale), powerOfTwo(-scale)];
  const isBelow = (x: Expr, exponent: number): Expr<"bool"> =>
    highOf(x as Float)
      .and(SIGN - 1)
      .bitcast("i32")
      .lt(formats[type].high(powerOfTwo(exponent)));
  return {
    term: {
      key: "squares by size",
      emit(x) {
        const [isSmall, isNotLarge] = [isBelow(x, small), isBelow(x, large)];
        const scaled = x.mul(isSmall.select(up, isNotLarge.select(x.like(1), down)));
        const square = scaled.mul(scaled);
        return [
          isSmall.select(square, 0),
          isNotLarge.select(isSmall.select(0, square), 0),
          isNotLarge.select(0, square),
        ];
      },
    },
    fold: sumFold(type, 3),
    finish: {
      key: "norm",
      emit(state) {
        const [smalls, middles, larges] = [pick(state, 0), pick(state, 1), pick(state, 2)];
        const [noLarge, isTiny] = [isZero(larges as Float), isBelow(middles, tiny)];
        const sum = noLarge.select(
          isTiny.select(middles.mul(up).mul(up).add(smalls), middles),
          middles.mul(down).mul(down).add(larges),
        );
        return sum.sqrt().mul(noLarge.select(isTiny.select(down, sum.like(1)), up));
      },
    },
  };
}
