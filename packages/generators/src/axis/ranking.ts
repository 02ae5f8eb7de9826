// Values as integers that order the same way. Comparing those is exact on every device, whether it flushes
// subnormals or assumes that there is no NaN.

import type { Expr } from "@samebit/kernel/internal";
import type { ScalarType } from "@samebit/kernel/ir";
import { bitsOf, flipSign, fromBits, highOf, isZero, SIGN, Wide, type Float } from "@samebit/lowering";
import type { Word } from "./access.js";

export type Key = Expr<"i32">;
export type NumberType = Exclude<ScalarType, "bool">;

export const LEAST_KEY = -(2 ** 31);
const GREATEST_KEY = 2 ** 31 - 1;
/** How many f32 NaNs there are of each sign. */
const NAN_COUNT = 2 ** 23 - 1;

const isFloating = (x: Expr): x is Float => x.type === "f32" || x.type === "f64";

/** Makes a float's high word order as an i32 does, and undoes that too. */
const ordered = (high: Key): Key => high.xor(high.shr(31).and(GREATEST_KEY));

/** Reverses the order of numbers. A NaN stays one. */
export function mirror(x: Expr): Expr {
  return isFloating(x) ? flipSign(x, SIGN) : x.not();
}

/** −0 is below +0, and −Inf is least. The negative NaNs wrap around to join the others at the top. */
export function toMaximumKey(x: Expr): Key {
  return ordered(x.bitcast("i32")).sub(NAN_COUNT);
}

export function fromMaximumKey(key: Expr): Expr {
  return ordered(key.bitcast("i32").add(NAN_COUNT)).bitcast("f32");
}

/** The words of an entry. */
export function entryWords(type: NumberType): number {
  return type === "f64" ? 3 : 2;
}

/** The most significant word comes first. Zeros tie, and all NaNs tie above everything else. */
function rankKeys(x: Expr): [Key, ...Key[]] {
  if (!isFloating(x)) return [x.type === "u32" ? x.xor(SIGN).bitcast("i32") : x.bitcast("i32")];
  const isNaN = x.isNaN();
  const high = isNaN.select(GREATEST_KEY, isZero(x).select(0, highOf(x).bitcast("i32")));
  if (x.type === "f32") return [ordered(high)];
  return [ordered(high), flipLow(isNaN.select(0, bitsOf(x).word(0).bitcast("i32")), high)];
}

const flipLow = (low: Key, high: Key): Key => low.xor(high.shr(31)).xor(LEAST_KEY);

/**
 * An element as words that rank it: its keys, then a tag in which the lower index is greater. The tag also
 * holds the sign that a zero's keys lose. Words that are all `LEAST_KEY` rank below every element.
 */
export function toEntry(x: Expr, index: Word): Key[] {
  const tag = index.shl(1).or(isFloating(x) ? highOf(x).shr(31) : 0);
  return [...rankKeys(x), tag.xor(GREATEST_KEY).bitcast("i32")];
}

function wordAt(entry: readonly Expr[], at: number): Key {
  const word = entry.at(at);
  if (!word) throw new RangeError(`An entry has no word ${at}`);
  return word.bitcast("i32");
}

const tagOf = (entry: readonly Expr[]): Word => wordAt(entry, -1).xor(GREATEST_KEY).bitcast("u32");

export function indexOfEntry(entry: readonly Expr[]): Expr<"i32"> {
  return tagOf(entry).shr(1).bitcast("i32");
}

export function valueOfEntry(entry: readonly Expr[], type: NumberType): Expr {
  const key = wordAt(entry, 0);
  if (type === "i32") return key;
  if (type === "u32") return key.bitcast("u32").xor(SIGN);
  const high = ordered(key).bitcast("u32").or(tagOf(entry).shl(31));
  return fromBits(new Wide(type === "f32" ? [high] : [flipLow(wordAt(entry, 1), key).bitcast("u32"), high]));
}

export function outranks(a: readonly Expr[], b: readonly Expr[]): Expr<"bool"> {
  const above = (at: number): Expr<"bool"> => {
    const [x, y] = [wordAt(a, at), wordAt(b, at)];
    return at === a.length - 1 ? x.gt(y) : x.gt(y).or(x.eq(y).and(above(at + 1)));
  };
  return above(0);
}

export function choose(condition: Expr<"bool">, ifTrue: readonly Expr[], ifFalse: readonly Expr[]): Key[] {
  return ifTrue.map((_, at) => condition.select(wordAt(ifTrue, at), wordAt(ifFalse, at)));
}
