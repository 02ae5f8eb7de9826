// AVX-512 with its F, VL, BW and DQ parts: thirty-two registers of 512 bits. A mask is a bit for each lane, in a
// mask register. Its bits past the type's lanes are undefined.

import { MASK, VECTOR, type Virtual } from "../../compiler/code.js";
import type { Mnemonic } from "../assembler/index.js";
import { kreg, r32, vec, type Encode } from "../output.js";
import { operandAt, registersIn } from "./address.js";
import { choose, compareIntegers } from "./conditions.js";
import { halfOf, times, widthOf, type Machine } from "./machine.js";
import { FLOAT_PREDICATES, type MaskedPart, type VectorSet } from "./vector-set.js";

const INTEGER_PREDICATES = { eq: 0, lt: 1, le: 2, ne: 4 } as const;
const COMPARISONS = { f64: "vcmppd", f32: "vcmpps", i32: "vpcmpd", u32: "vpcmpud", bool: "vpcmpud" } as const;
const MASK_LOGIC = { and: "kandw", or: "korw", xor: "kxorw" } as const;

function onMasks(
  m: Machine,
  mnemonic: Mnemonic,
  inputs: readonly Virtual[],
  ...immediate: number[]
): Virtual {
  const encode: Encode = (out, result, ...places) =>
    out.emit(mnemonic, kreg(result), ...places.map(kreg), ...immediate);
  return m.pure(`${mnemonic} ${immediate.join()}`, MASK, 16, { inputs, inMemory: 0, encode });
}

function maskFromWord(m: Machine, word: Virtual, first: number): Virtual {
  const own = first > 0 ? m.arithmetic("shr", word, first) : word;
  const encode: Encode = (out, result, a) => out.emit("kmovw", kreg(result), r32(a));
  return m.pure("kmovw", MASK, 16, { inputs: [own], inMemory: 0, encode });
}

/** Exact in all its bits, since it decides what memory is touched. */
function maskOf(m: Machine, { count, total, first }: MaskedPart): Virtual {
  const leading = m.general("leading ones", [count], 0, (out, result, a) => {
    out.emit("mov", r32(0), -1);
    out.emit("shlx", r32(result), r32(0), r32(a));
    out.emit("not", r32(result));
  });
  return maskFromWord(m, choose(m, compareIntegers(m, "b", count, total), leading, 2 ** total - 1), first);
}

export const avx512: VectorSet = {
  bits: 512,
  registers: 32,
  maskBank: MASK,
  logic: { and: "vpandd", or: "vpord", xor: "vpxord", andNot: "vpandnd" },
  round: { f32: "vrndscaleps", f64: "vrndscalepd" },
  halves: (bits) =>
    bits === 512
      ? { extract: "vextractf64x4", insert: "vinsertf64x4" }
      : { extract: "vextractf32x4", insert: "vinsertf32x4" },

  compare(m, type, comparison, bits, a, b) {
    const predicate = (type === "f32" || type === "f64" ? FLOAT_PREDICATES : INTEGER_PREDICATES)[comparison];
    const encode: Encode = (out, result, left, right) =>
      out.emit(COMPARISONS[type], kreg(result), vec(left, bits), vec(right, bits), predicate);
    return m.pure(`${comparison} ${type} ${bits}`, MASK, 16, { inputs: [a, b], inMemory: 0b10, encode });
  },

  blend(m, wide, bits, mask, ifTrue, ifFalse) {
    const mnemonic = wide ? "vblendmpd" : "vblendmps";
    const encode: Encode = (out, result, no, yes, which) => {
      const masking = { mask: which as number, zeroing: false };
      out.emitMasked(mnemonic, masking, vec(result, bits), vec(no, bits), vec(yes, bits));
    };
    return m.pure(mnemonic, VECTOR, bits, { inputs: [ifFalse, ifTrue, mask], inMemory: 0b10, encode });
  },

  combineMasks: (m, logic, _, a, b) => onMasks(m, MASK_LOGIC[logic], [a, b]),
  invertMask: (m, _, mask) => onMasks(m, "knotw", [mask]),
  maskToWord: (m, _, mask) =>
    m.general("mask", [mask], 0, (out, result, a) => out.emit("kmovw", r32(result), kreg(a))),
  maskFromWord: (m, _, word, first) => maskFromWord(m, word, first),
  widenMask: (m, _, mask, upper) => (upper ? onMasks(m, "kshiftrw", [mask], 8) : mask),
  narrowMasks: (m, _, lower, upper) => (upper ? onMasks(m, "kunpckbw", [upper, lower]) : lower),

  mergeWords(m, bits, a, b, pattern) {
    const indices = times(bits / 32, (at) => pattern[at] ?? 0);
    // Each form overwrites an operand, so the indices are copied to the result's register first.
    const encode: Encode = (out, result, index, first, second) => {
      out.emit("vmovups", vec(result, bits), vec(index, bits));
      out.emit("vpermi2ps", vec(result, bits), vec(first, bits), vec(second, bits));
    };
    const inputs = [m.lanes("u32", bits, indices), a, b];
    return m.pure("vpermi2ps", VECTOR, bits, { inputs, inMemory: 0b101, early: true, encode });
  },

  truncate(m, laneBytes, bits, value) {
    const options = { resultBits: laneBytes === 2 ? halfOf(bits) : 128, inRegisters: true } as const;
    return m.vector(laneBytes === 2 ? "vpmovdw" : "vpmovdb", bits, [value], options);
  },

  loadMasked(m, part) {
    const bits = widthOf((part.lanes * part.laneBytes) / 4);
    const encode: Encode = (out, result, mask, first, second) => {
      const [masking, from] = [
        { mask: mask as number, zeroing: true },
        operandAt(part.address, first, second),
      ];
      out.emitMasked(part.laneBytes === 8 ? "vmovupd" : "vmovups", masking, vec(result, bits), from);
    };
    const inputs = [maskOf(m, part), ...registersIn(part.address)];
    return m.ordered(VECTOR, bits, { inputs, inMemory: 0, encode });
  },

  storeMasked(m, part, value) {
    const bits = widthOf((part.lanes * part.laneBytes) / 4);
    const encode: Encode = (out, _, mask, stored, first, second) => {
      const [masking, to] = [
        { mask: mask as number, zeroing: false },
        operandAt(part.address, first, second),
      ];
      out.emitMasked(part.laneBytes === 8 ? "vmovupd" : "vmovups", masking, to, vec(stored, bits));
    };
    m.effect({ inputs: [maskOf(m, part), value, ...registersIn(part.address)], inMemory: 0, encode });
  },
};
