import { cast, type FloatDType, type Tensor } from "@samebit/core";
import { invalidInput } from "../../errors.js";
import type { Call } from "../call.js";
import { isFloat, type Floats } from "../types.js";

export function floatsAt(call: Call, at: number): Floats {
  if (!isFloat(call.type(at))) throw invalidInput(`input ${at} must hold floats, not ${call.type(at)}`);
  return call.tensor(at) as Floats;
}

/** Unlike `cast`, it does not copy a tensor that has the type already. */
export const asType = (x: Tensor, dtype: FloatDType): Floats =>
  x.dtype === dtype ? (x as Floats) : cast(x, dtype);

/** An operator of several steps computes f16 and bf16 in f32, and narrows its result once. */
export const wideType = (type: string): "f64" | "f32" => (type === "f64" ? "f64" : "f32");

/** A float input, in the type that the first input is computed in. */
export const wideAt = (call: Call, at: number): Floats => asType(floatsAt(call, at), wideType(call.type(0)));

/** In the type of the first input. */
export const narrowed = (call: Call, x: Tensor): Floats => asType(x, floatsAt(call, 0).dtype);
