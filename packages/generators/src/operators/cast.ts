// Conversion between any two element types, with one rounding. f16 and bf16 are reached through f32, so a
// value that f32 cannot hold is first rounded to odd: cut short, with its last bit set if anything was lost.
// Rounding that to nearest gives what rounding the value itself would.

import type { Expr } from "@samebit/kernel/internal";
import { computeType, isFloat, type ElementType } from "@samebit/kernel/ir";
import type { ElementProgram } from "../elementwise/program.js";
import { inputAt, programOf } from "./define.js";

/** Cuts a word's low byte. It works on a negative i32 too, since the odd neighbour is the same from both sides. */
function roundToOdd(word: Expr<"u32">, below: Expr<"u32"> | number): Expr<"u32"> {
  return word.and(0xffffff00).or(word.and(0xff).or(below).min(1).shl(8));
}

/** 13 bits are two more than f16 has, and few enough to be exact in f32 wherever bf16 is not zero. */
function shortenF64(x: Expr): Expr {
  const high = roundToOdd(x.apply("highWord"), x.apply<"u32">("lowWord"));
  return high.like(0).apply("fromWords", [high]);
}

function shortenInteger(x: Expr): Expr {
  const fits = x
    .abs()
    .bitcast("u32")
    .lt(2 ** 24);
  return fits.select(x, roundToOdd(x.bitcast("u32"), 0).bitcast(x.type));
}

function convert(x: Expr, from: ElementType, to: ElementType): Expr {
  if (to === "f16" || to === "bf16") {
    if (from === "f64") return shortenF64(x).cast("f32");
    if (from === "i32" || from === "u32") return shortenInteger(x).cast("f32");
  }
  if (to === "i8" && isFloat(x.type)) return x.cast("i32").max(-128).min(127);
  if (to === "u8" && isFloat(x.type)) return x.cast("u32").min(255);
  return x.cast(computeType(to));
}

export function castProgram(from: ElementType, to: ElementType): ElementProgram {
  return programOf(`cast ${from} ${to}`, () => ({
    inputs: [from],
    arguments: [],
    output: to,
    emit: (values) => convert(inputAt(values, 0), from, to),
  }));
}
