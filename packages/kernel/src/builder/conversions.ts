// Conversions to and from stored elements, with one result on every device.

import type { ElementType } from "../ir/types.js";
import type { Expr } from "./expression.js";

/** From what a `load` gives to the element's compute type. */
export function widen(carrier: Expr, element: ElementType): Expr {
  switch (element) {
    case "f16":
      return carrier.apply("widenF16");
    case "bf16":
      return carrier.shl(16).bitcast("f32");
    case "i8":
      return carrier.bitcast("i32").shl(24).shr(24);
    case "bool":
      return carrier.ne(0);
    default:
      return carrier;
  }
}

/** From the element's compute type to what a `store` takes. Floats round to nearest even, and bytes wrap. */
export function narrow(value: Expr, element: ElementType): Expr {
  switch (element) {
    case "f16":
      return value.apply("narrowF16");
    case "bf16": {
      const bits = value.bitcast("u32");
      return value.isNaN().select(0x7fc0, bits.add(bits.shr(16).and(1)).add(0x7fff).shr(16));
    }
    case "i8":
      return value.bitcast("u32").and(0xff);
    case "u8":
      return value.and(0xff);
    case "bool":
      return value.cast("u32");
    default:
      return value;
  }
}
