// f16 to and from f32. Shifts are by constants, because WebAssembly's vectors have no others.

import { bitsOfF32 } from "@samebit/kernel/ir";
import { highOf, signOf, highMagnitude, withHigh, type Float } from "./format.js";
import type { Word } from "./wide.js";

/** The difference of the two exponent biases, in an f32's exponent field. */
const REBIAS = (127 - 15) << 23;
const DROPPED_BITS = 23 - 10;
const INFINITY = 0x7c00;
const QUIET_NAN = 0x7e00;

export function widenHalf(bits: Word): Float {
  const size = bits.and(0x7fff).bitcast("i32");
  const normal = size.shl(DROPPED_BITS).add(size.lt(INFINITY).select(size.like(REBIAS), 2 * REBIAS));
  const subnormal = size.cast("f32").mul(2 ** -24);
  const magnitude = size.lt(0x400).select(subnormal.bitcast("i32"), normal);
  return magnitude.bitcast("u32").or(bits.and(0x8000).shl(16)).bitcast("f32");
}

export function narrowHalf(x: Float): Word {
  const size = highMagnitude(x);
  const odd = size.shr(DROPPED_BITS).and(1);
  const rounded = size.add(odd).add(2 ** (DROPPED_BITS - 1) - 1 - REBIAS);
  // The last place of 0.5 is 2^−24, the step between subnormal halves.
  const subnormal = highOf(withHigh(x, size).add(0.5)).sub(bitsOfF32(0.5));
  const normal = rounded.shr(DROPPED_BITS).min(INFINITY).bitcast("u32");
  const magnitude = size.lt(bitsOfF32(2 ** -14)).select(subnormal, normal);
  return x.isNaN().select(QUIET_NAN, magnitude.or(signOf(x).shr(16)));
}
