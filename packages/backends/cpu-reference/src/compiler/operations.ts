// Each operation of the IR in WebAssembly, for a scalar and for one part of a vector.

import type { OperationTable, ScalarType, Signature } from "@samebit/kernel/ir";
import { call, i32, i64, lane, op, shuffle, v128, type Code, type PlainName } from "../wasm/index.js";
import { exactFma } from "./exact-fma.js";

export interface Setting extends Signature {
  readonly fusedMultiplyAdd: boolean;
}

/** An operand may be placed more than once. */
export type Form = (setting: Setting, a: Code, b: Code, c: Code) => Code;

/**
 * Where an operand or the result is f64, the `vector` form covers two lanes: masks have the width of f64
 * lanes, and other 32-bit lanes are in the low half. Without a `vector` form, lanes are computed one by
 * one; without a `scalar` form, a scalar is spread over a vector.
 */
export type Translation =
  | { readonly scalar?: Form; readonly vector: Form; readonly byScalar?: undefined }
  /** `byScalar` is for a vector whose second operand is constant, and is given as a scalar. */
  | { readonly scalar: Form; readonly vector?: undefined; readonly byScalar?: Form };

interface BothForms {
  readonly scalar: Form;
  readonly vector: Form;
}

type Names = Partial<Record<ScalarType, PlainName>>;

/** One instruction, chosen by the operands' type. */
function byType(names: Names): Form {
  return ({ operand }, ...operands) => {
    const name = names[operand];
    if (!name) throw new TypeError(`An operation of the kernel does not take ${operand}`);
    return op(name, operands);
  };
}

function onFloats(name: "floor" | "nearest" | "div" | "sqrt" | "min" | "max" | "neg"): BothForms {
  return {
    scalar: byType({ f64: `f64.${name}`, f32: `f32.${name}` }),
    vector: byType({ f64: `f64x2.${name}`, f32: `f32x4.${name}` }),
  };
}

function signless(name: "add" | "sub" | "mul" | "eq" | "ne"): BothForms {
  return {
    scalar: byType({ f64: `f64.${name}`, f32: `f32.${name}`, i32: `i32.${name}`, u32: `i32.${name}` }),
    vector: byType({
      f64: `f64x2.${name}`,
      f32: `f32x4.${name}`,
      i32: `i32x4.${name}`,
      u32: `i32x4.${name}`,
    }),
  };
}

function ordering(name: "lt" | "le"): BothForms {
  return {
    scalar: byType({ f64: `f64.${name}`, f32: `f32.${name}`, i32: `i32.${name}_s`, u32: `i32.${name}_u` }),
    vector: byType({
      f64: `f64x2.${name}`,
      f32: `f32x4.${name}`,
      i32: `i32x4.${name}_s`,
      u32: `i32x4.${name}_u`,
    }),
  };
}

const sign = (type: ScalarType): "s" | "u" => (type === "i32" ? "s" : "u");

function extreme(name: "min" | "max", wins: "lt" | "gt"): BothForms {
  return {
    scalar: ({ operand }, a, b) => op("select", a, b, op(`i32.${wins}_${sign(operand)}`, a, b)),
    vector: ({ operand }, a, b) => op(`i32x4.${name}_${sign(operand)}`, a, b),
  };
}

function bitwise(name: "and" | "or" | "xor"): BothForms {
  return { scalar: (_, a, b) => op(`i32.${name}`, a, b), vector: (_, a, b) => op(`v128.${name}`, a, b) };
}

const fma: Form = ({ result, fusedMultiplyAdd }, a, b, c) => {
  const shape = result === "f64" ? "f64x2" : "f32x4";
  return fusedMultiplyAdd ? op(`${shape}.relaxed_madd`, a, b, c) : call(exactFma[shape], a, b, c);
};

const scalarConvert: Form = ({ operand, result }, a) => {
  if (result !== "f32" && result !== "f64") {
    return op(`i32.trunc_sat_${operand === "f64" ? "f64" : "f32"}_${sign(result)}`, a);
  }
  if (operand === "f32") return op("f64.promote_f32", a);
  return op(operand === "f64" ? "f32.demote_f64" : `${result}.convert_i32_${sign(operand)}`, a);
};

const vectorConvert: Form = ({ operand, result }, a) => {
  if (operand === "f64") {
    return op(result === "f32" ? "f32x4.demote_f64x2_zero" : `i32x4.trunc_sat_f64x2_${sign(result)}_zero`, a);
  }
  if (result === "f64") {
    return op(operand === "f32" ? "f64x2.promote_low_f32x4" : `f64x2.convert_low_i32x4_${sign(operand)}`, a);
  }
  return op(
    result === "f32" ? `f32x4.convert_i32x4_${sign(operand)}` : `i32x4.trunc_sat_f32x4_${sign(result)}`,
    a,
  );
};

const scalarBitcast: Form = ({ operand, result }, a) => {
  if (operand === "f32") return op("i32.reinterpret_f32", a);
  return result === "f32" ? op("f32.reinterpret_i32", a) : a;
};

/** V8 chooses between floats with a branch, which data mispredicts, and between integers without one. */
const scalarSelect: Form = ({ result }, condition, a, b) => {
  if (result !== "f32" && result !== "f64") return op("select", a, b, condition);
  const [toBits, fromBits] =
    result === "f32"
      ? (["i32.reinterpret_f32", "f32.reinterpret_i32"] as const)
      : (["i64.reinterpret_f64", "f64.reinterpret_i64"] as const);
  return op(fromBits, op("select", op(toBits, a), op(toBits, b), condition));
};

/**
 * Moved and rebiased, a subnormal f16 reads as some x with its value at 2x − 2⁻¹⁴, which for any other f16 is no less
 * than x. So the lesser serves for both, with no selection, and with no subnormal operand to slow a processor.
 */
function widenF16(bits: Code): Code {
  const word = (value: number): Code => v128("i32x4", value);
  const size = op("v128.and", bits, word(0x7fff));
  const rebiased = (by: number): Code => op("i32x4.add", op("i32x4.shl", size, i32(13)), word(by << 23));
  const finite = op("i32x4.min_s", rebiased(112), op("f32x4.sub", rebiased(113), word(113 << 23)));
  const special = op("v128.and", op("i32x4.gt_s", size, word(0x7bff)), word(0x7f800000));
  const sign = op("i32x4.shl", op("v128.xor", bits, size), i32(16));
  return op("v128.or", finite, op("v128.or", special, sign));
}

/** The even bytes and the odd ones are widened to 16 bits apart. Relaxed SIMD's own dot product takes only 7 bits of one operand. */
const dotBytes: Form = (_, a, b, c) => {
  const upper = (halves: Code): Code => op("i16x8.shr_s", halves, i32(8));
  const even = op(
    "i32x4.dot_i16x8_s",
    op("v128.and", a, v128("i32x4", 0x00ff00ff)),
    upper(op("i16x8.shl", b, i32(8))),
  );
  const odd = op("i32x4.dot_i16x8_s", op("i16x8.shr_u", a, i32(8)), upper(b));
  return op("i32x4.add", op("i32x4.add", c, even), odd);
};

const wide = (word: Code): Code => op("i64.extend_i32_u", word);
const upperWord = (bits: Code): Code => op("i32.wrap_i64", op("i64.shr_u", bits, i64(32)));
const floatNeg = onFloats("neg");
const isFloat = ({ operand }: Setting): boolean => operand === "f32" || operand === "f64";

/** What the atomics compute with, too. */
export const combinations = {
  add: signless("add"),
  min: extreme("min", "lt"),
  max: extreme("max", "gt"),
  and: bitwise("and"),
  or: bitwise("or"),
  xor: bitwise("xor"),
};

export const translations: OperationTable<Translation> = {
  ...combinations,
  sub: signless("sub"),
  mul: signless("mul"),
  neg: {
    scalar: (s, a, b, c) => (isFloat(s) ? floatNeg.scalar(s, a, b, c) : op("i32.sub", i32(0), a)),
    vector: (s, a, b, c) => (isFloat(s) ? floatNeg.vector(s, a, b, c) : op("i32x4.neg", a)),
  },
  fma: { vector: fma },
  floor: onFloats("floor"),
  roundEven: onFloats("nearest"),

  quotient: { scalar: byType({ i32: "i32.div_s", u32: "i32.div_u" }) },
  remainder: { scalar: byType({ i32: "i32.rem_s", u32: "i32.rem_u" }) },
  mulHigh: {
    scalar: (_, a, b) => upperWord(op("i64.mul", wide(a), wide(b))),
    vector: (_, a, b) =>
      shuffle(op("i64x2.extmul_low_i32x4_u", a, b), op("i64x2.extmul_high_i32x4_u", a, b), [1, 3, 5, 7]),
  },
  leadingZeros: { scalar: (_, a) => op("i32.clz", a) },
  not: {
    scalar: ({ operand }, a) => (operand === "bool" ? op("i32.eqz", a) : op("i32.xor", a, i32(-1))),
    vector: (_, a) => op("v128.not", a),
  },
  shl: { scalar: (_, a, b) => op("i32.shl", a, b), byScalar: (_, a, b) => op("i32x4.shl", a, b) },
  shr: {
    scalar: byType({ i32: "i32.shr_s", u32: "i32.shr_u" }),
    byScalar: byType({ i32: "i32x4.shr_s", u32: "i32x4.shr_u" }),
  },

  eq: signless("eq"),
  ne: signless("ne"),
  lt: ordering("lt"),
  le: ordering("le"),
  select: {
    scalar: scalarSelect,
    vector: (_, mask, a, b) => op("v128.bitselect", a, b, mask),
  },

  convert: { scalar: scalarConvert, vector: vectorConvert },
  bitcast: { scalar: scalarBitcast, vector: (_, a) => a },
  lowWord: {
    scalar: (_, a) => op("i32.wrap_i64", op("i64.reinterpret_f64", a)),
    vector: (_, a) => shuffle(a, a, [0, 2, 0, 2]),
  },
  highWord: {
    scalar: (_, a) => upperWord(op("i64.reinterpret_f64", a)),
    vector: (_, a) => shuffle(a, a, [1, 3, 1, 3]),
  },
  fromWords: {
    scalar: (_, low, high) =>
      op("f64.reinterpret_i64", op("i64.or", wide(low), op("i64.shl", wide(high), i64(32)))),
    vector: (_, low, high) => shuffle(low, high, [0, 4, 1, 5]),
  },

  div: onFloats("div"),
  sqrt: onFloats("sqrt"),
  minimum: onFloats("min"),
  maximum: onFloats("max"),
  widenF16: {
    scalar: (_, a) => lane("f32x4.extract_lane", 0, widenF16(op("i32x4.splat", a))),
    vector: (_, a) => widenF16(a),
  },
  dotBytes: { vector: dotBytes },
};
