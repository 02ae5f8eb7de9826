// The IR's operations in vector registers. A scalar float is a vector of one lane.

import { isFloat, type Operation, type OperationTable, type ValueType } from "@samebit/kernel/ir";
import { VECTOR, type Virtual } from "../../compiler/code.js";
import type { Mnemonic } from "../assembler/index.js";
import { vec, type Encode, type Width } from "../output.js";
import { convert, narrowF16, widenF16 } from "./conversions.js";
import { dotBytes } from "./dot-bytes.js";
import { scalarOperation } from "./scalars.js";
import { at, inGeneralRegister, type Selected, type Selection } from "./values.js";
import type { Comparison, Logic } from "./vector-set.js";

type Operands = readonly [Selected, Selected, Selected];
type Select = (s: Selection, operands: Operands, type: ValueType) => Selected;

/** One register's share of an operation whose operands have the result's type. */
interface Part {
  readonly s: Selection;
  readonly type: ValueType;
  readonly bits: Width;
  readonly suffix: "ps" | "pd" | "ss" | "sd";
  readonly operands: Operands;
  readonly run: (mnemonic: Mnemonic, ...inputs: Virtual[]) => Virtual;
  readonly commuting: (mnemonic: Mnemonic, a: Virtual, b: Virtual) => Virtual;
  readonly splat: (value: number) => Virtual;
}

function byParts(compute: (part: Part, a: Virtual, b: Virtual, c: Virtual) => Virtual): Select {
  return (s, operands, type) => {
    const { bits } = s.layoutOf(type);
    const part: Part = {
      s,
      type,
      bits,
      suffix: `${type.lanes === 1 ? "s" : "p"}${type.scalar === "f64" ? "d" : "s"}`,
      operands,
      run: (mnemonic, ...inputs) => s.vector(mnemonic, bits, inputs),
      commuting: (mnemonic, a, b) => s.vector(mnemonic, bits, [a, b], { commutes: true }),
      splat: (value) => s.lanes(type.scalar, bits, [value]),
    };
    const [a = [], b = a, c = a] = operands.map((operand) => s.vectorsOf(operand));
    const parts = a.map((first, index) => compute(part, first, at(b, index), at(c, index)));
    return s.fromVectors(type, parts);
  };
}

/** The result overwrites an operand, and only one place can be in memory, so the form follows the registers. */
function fma({ s, bits, suffix }: Part, a: Virtual, b: Virtual, c: Virtual): Virtual {
  const encode: Encode = (out, result, addend, first, second) => {
    const [x, y] = second === result || typeof first !== "number" ? [second, first] : [first, second];
    const to = vec(result, bits);
    if (result === x && result !== addend) {
      if (typeof y === "number") out.emit(`vfmadd213${suffix}`, to, vec(y, bits), vec(addend, bits));
      else out.emit(`vfmadd132${suffix}`, to, vec(addend, bits), y);
      return;
    }
    if (result !== addend) out.emit("vmovups", to, vec(addend, bits));
    out.emit(`vfmadd231${suffix}`, to, vec(x, bits), vec(y, bits));
  };
  return s.pure(`fma ${suffix}`, VECTOR, bits, { inputs: [c, a, b], inMemory: 0b111, encode });
}

/** The instruction gives its second operand where either is NaN, or both are zero. */
function extreme(which: "min" | "max"): Select {
  return byParts(({ operands, suffix, run, commuting, splat }, a, b) => {
    const mnemonic = `v${which}${suffix}` as const;
    const known = operands.findIndex(({ constant = NaN }) => !Number.isNaN(constant));
    const bound = operands[known]?.constant;
    if (bound !== undefined && !Object.is(bound, -0)) {
      const result = known === 0 ? run(mnemonic, a, b) : run(mnemonic, b, a);
      return bound === 0 && which === "max" ? commuting(`vadd${suffix}`, result, splat(0)) : result;
    }
    const [forward, backward] = [run(mnemonic, a, b), run(mnemonic, b, a)];
    const either = commuting("vorps", forward, backward);
    // Zeros of two signs differ by −0, and subtracting that gives +0.
    return which === "min" ? either : run(`vsub${suffix}`, either, commuting("vxorps", forward, backward));
  });
}

const round = (immediate: number): Select =>
  byParts(({ s, type, bits }, a) =>
    s.vector(s.set.round[type.scalar === "f64" ? "f64" : "f32"], bits, [a], { immediate }),
  );

function shift(byConstant: Mnemonic, byLanes: Mnemonic): Select {
  return byParts(({ s, bits, operands: [, { constant }], run }, a, b) =>
    constant === undefined ? run(byLanes, a, b) : s.shift(byConstant, bits, a, constant & 31),
  );
}

function compare(comparison: Comparison): Select {
  return (s, [a, b], type) => {
    const [{ scalar }, { bits }, right] = [a.type, s.layoutOf(a.type), s.vectorsOf(b)];
    const masks = s
      .vectorsOf(a)
      .map((left, part) => s.set.compare(s, scalar, comparison, bits, left, at(right, part)));
    return scalar === "f64" ? s.fromWideMasks(type, masks) : s.fromMasks(type, masks);
  };
}

/** On bools, it is done on wide masks too where every operand has them. */
function onMasks(compute: (s: Selection, bits: Width, a: Virtual, b: Virtual) => Virtual): Select {
  return (s, operands, type) => {
    const each = (bits: Width, [a = [], b = a]: (readonly Virtual[])[]): Virtual[] =>
      a.map((first, part) => compute(s, bits, first, at(b, part)));
    const wide = operands.flatMap(({ wideMasks }) => (wideMasks ? [wideMasks] : []));
    const narrow = operands.map((operand) => s.masksOf(operand));
    const wideBits = s.layoutOf({ ...type, scalar: "f64" }).bits;
    const wideMasks = wide.length === operands.length ? each(wideBits, wide) : undefined;
    return s.fromMasks(type, each(s.layoutOf(type).bits, narrow), wideMasks);
  };
}

function logic(name: Logic): Select {
  const onBools = onMasks((s, bits, a, b) => s.set.combineMasks(s, name, bits, a, b));
  const onIntegers = byParts(({ s, commuting }, a, b) => commuting(s.set.logic[name], a, b));
  return (s, operands, type) => (type.scalar === "bool" ? onBools : onIntegers)(s, operands, type);
}

const select: Select = (s, [condition, ifTrue, ifFalse], type) => {
  if (type.scalar === "bool") {
    const differ = selectOperation(s, "xor", [ifTrue, ifFalse], type);
    return selectOperation(s, "xor", [ifFalse, selectOperation(s, "and", [condition, differ], type)], type);
  }
  const [wide, { bits }] = [type.scalar === "f64", s.layoutOf(type)];
  const masks = wide ? s.wideMasksOf(condition) : s.masksOf(condition);
  const [yes, no] = [s.vectorsOf(ifTrue), s.vectorsOf(ifFalse)];
  return {
    type,
    parts: masks.map((mask, part) => s.set.blend(s, wide, bits, mask, at(yes, part), at(no, part))),
  };
};

/** In f64, where it is exact. */
const quotient: Select = (s, operands, type) => {
  const f64 = { ...type, scalar: "f64" } as const;
  const floats = operands.map((operand) => convert(s, operand, f64));
  return convert(s, selectOperation(s, "div", floats, f64), type);
};

const wordOfF64 =
  (which: number): Select =>
  (s, [a], type) =>
    s.fromWords(
      type,
      s.wordsOf(a).filter((_, word) => word % 2 === which),
    );

const invertMasks = onMasks((s, bits, a) => s.set.invertMask(s, bits, a));
const invertBits = byParts(({ s, commuting, splat }, a) => commuting(s.set.logic.xor, a, splat(-1)));
/** An i8 is widened by shifting it this far left, and back. */
const BYTE_TO_TOP = 24;
const shiftLeft = shift("vpslld", "vpsllvd");
const [shiftSigned, shiftUnsigned] = [shift("vpsrad", "vpsravd"), shift("vpsrld", "vpsrlvd")];

const table: OperationTable<Select> = {
  add: byParts(({ type, suffix, commuting }, a, b) =>
    commuting(isFloat(type.scalar) ? `vadd${suffix}` : "vpaddd", a, b),
  ),
  sub: byParts(({ type, suffix, run }, a, b) => run(isFloat(type.scalar) ? `vsub${suffix}` : "vpsubd", a, b)),
  mul: byParts(({ type, suffix, commuting }, a, b) =>
    commuting(isFloat(type.scalar) ? `vmul${suffix}` : "vpmulld", a, b),
  ),
  neg: byParts(({ type, run, commuting, splat }, a) =>
    isFloat(type.scalar) ? commuting("vxorps", a, splat(-0)) : run("vpsubd", splat(0), a),
  ),
  fma: byParts(fma),
  div: byParts(({ suffix, run }, a, b) => run(`vdiv${suffix}`, a, b)),
  sqrt: byParts(({ type, suffix, run }, a) => run(`vsqrt${suffix}`, ...(type.lanes === 1 ? [a, a] : [a]))),
  minimum: extreme("min"),
  maximum: extreme("max"),
  floor: round(0b1001),
  roundEven: round(0b1000),

  quotient,
  remainder: (s, [a, b], type) => {
    const whole = selectOperation(s, "mul", [selectOperation(s, "quotient", [a, b], type), b], type);
    return selectOperation(s, "sub", [a, whole], type);
  },
  min: byParts(({ type, commuting }, a, b) => commuting(type.scalar === "i32" ? "vpminsd" : "vpminud", a, b)),
  max: byParts(({ type, commuting }, a, b) => commuting(type.scalar === "i32" ? "vpmaxsd" : "vpmaxud", a, b)),
  mulHigh: byParts(({ s, bits, commuting }, a, b) => {
    const upper = (x: Virtual): Virtual => s.shift("vpsrlq", bits, x, 32);
    const odd = commuting(
      s.set.logic.and,
      commuting("vpmuludq", upper(a), upper(b)),
      s.lanes("i32", bits, [0, -1]),
    );
    return commuting(s.set.logic.or, upper(commuting("vpmuludq", a, b)), odd);
  }),
  // From the exponent of the nearest float. Clearing a lower bit keeps that from rounding up to the next power.
  leadingZeros: byParts(({ s, bits, run, commuting, splat }, a) => {
    const float = run("vcvtdq2ps", run(s.set.logic.andNot, s.shift("vpsrld", bits, a, 8), a));
    const zeros = run("vpsubd", splat(127 + 31), s.shift("vpsrld", bits, float, 23));
    return commuting("vpminsd", commuting("vpmaxsd", zeros, splat(0)), splat(32));
  }),
  and: logic("and"),
  or: logic("or"),
  xor: logic("xor"),
  not: (s, operands, type) => (type.scalar === "bool" ? invertMasks : invertBits)(s, operands, type),
  shl: (s, operands, type) => {
    const [{ packed }, { constant }] = operands;
    const raisedBytes = packed?.laneBytes === 1 && constant === BYTE_TO_TOP ? packed.parts : undefined;
    return { ...shiftLeft(s, operands, type), raisedBytes };
  },
  shr: (s, operands, type) => {
    const [{ raisedBytes }, { constant }] = operands;
    if (type.scalar === "u32") return shiftUnsigned(s, operands, type);
    if (!raisedBytes || constant !== BYTE_TO_TOP) return shiftSigned(s, operands, type);
    const { bits } = s.layoutOf(type);
    return {
      type,
      parts: raisedBytes.map((part) => s.vector("vpmovsxbd", bits, [part], { sourceBits: 128 })),
    };
  },

  eq: compare("eq"),
  ne: compare("ne"),
  lt: compare("lt"),
  le: compare("le"),
  select,

  convert: (s, [a], type) => convert(s, a, type),
  bitcast: (s, [a], type) =>
    inGeneralRegister(a.type) && inGeneralRegister(type)
      ? { type, parts: s.partsOf(a), spread: a.spread }
      : { ...s.fromVectors(type, s.vectorsOf(a)), spread: a.spread, packed: a.packed },
  lowWord: wordOfF64(0),
  highWord: wordOfF64(1),
  fromWords: (s, [low, high], type) => {
    const upper = s.wordsOf(high);
    const words = s.wordsOf(low).flatMap((word, lane) => [word, at(upper, lane)]);
    return s.fromWords(type, words);
  },
  widenF16: (s, [a], type) => widenF16(s, a, type),
  narrowF16: (s, [a], type) => narrowF16(s, a, type),
  dotBytes: byParts(({ s, bits }, a, b, c) => dotBytes(s, bits, a, b, c)),
};

export function selectOperation(
  s: Selection,
  operation: Operation,
  operands: readonly Selected[],
  type: ValueType,
): Selected {
  const isScalar = operands.every((operand) => inGeneralRegister(operand.type)) && inGeneralRegister(type);
  const selected =
    (isScalar ? scalarOperation(s, operation, operands, type) : undefined) ??
    table[operation]?.(s, operands as Operands, type);
  if (!selected) throw new TypeError(`The native compiler does not offer ${operation}`);
  return selected;
}
