// AVX2: sixteen registers of 256 bits. A mask is a vector whose lanes are all ones or all zeros.

import { VECTOR, type Virtual } from "../../compiler/code.js";
import { Label, vector, type Mnemonic } from "../assembler/index.js";
import { ASIDE, r32, vec, type Encode, type Output, type Place, type Width } from "../output.js";
import { operandAt, registersIn } from "./address.js";
import { isZero, times, widthOf, type Machine } from "./machine.js";
import { matches, permute, shuffle, wordsOf, type Pattern, type Word } from "./shuffles.js";
import { FLOAT_PREDICATES, type MaskedPart, type VectorSet } from "./vector-set.js";

const LOGIC = { and: "vpand", or: "vpor", xor: "vpxor", andNot: "vpandn" } as const;
const MOVES: Readonly<Record<number, Mnemonic>> = { 4: "vmovss", 8: "vmovsd" };

/** Integers have no `ne` or `ge`, so their masks are often inverted, which a blend can undo for free. */
const inverses = new WeakMap<Virtual, Virtual>();

function invertMask(m: Machine, bits: Width, mask: Virtual): Virtual {
  const inverted = m.vector("vpxor", bits, [mask, m.lanes("i32", bits, [-1])], { commutes: true });
  inverses.set(inverted, mask);
  return inverted;
}

/** The lane that each word of a part belongs to, by the part's first lane and the words in a lane. */
const laneNumbers = new Map<string, Uint8Array>();

/**
 * A masked store takes tens of cycles on some processors, so a whole part is moved plainly. `partly` gets a way to
 * make the mask in a register.
 */
function ifWhole(
  out: Output,
  { first, lanes, laneBytes }: MaskedPart,
  count: Place,
  whole: (mnemonic: Mnemonic) => void,
  partly: (makeMask: (register: number) => void) => void,
): void {
  const key = `${first} ${laneBytes}`;
  const numbers =
    laneNumbers.get(key) ??
    new Uint8Array(Int32Array.from(times(8, (at) => first + Math.floor((at * 4) / laneBytes))).buffer);
  laneNumbers.set(key, numbers);
  const done = new Label();
  const rare = out.rarely(() => {
    partly((register) => {
      out.emit("vmovd", vector(register, 128), r32(count));
      out.emit("vpbroadcastd", vector(register, 256), vector(register, 128));
      out.emit("vpcmpgtd", vector(register, 256), vector(register, 256), out.constant(numbers));
    });
    out.emit("jmp", done);
  });
  out.emit("cmp", r32(count), first + lanes);
  out.emit("jb", rare);
  whole(MOVES[lanes * laneBytes] ?? "vmovups");
  out.bind(done);
}

export const avx2: VectorSet = {
  bits: 256,
  registers: 16,
  maskBank: VECTOR,
  logic: LOGIC,
  round: { f32: "vroundps", f64: "vroundpd" },
  halves: () => ({ extract: "vextractf128", insert: "vinsertf128" }),

  compare(m, type, comparison, bits, a, b) {
    if (type === "f32" || type === "f64") {
      const immediate = FLOAT_PREDICATES[comparison];
      return m.vector(type === "f32" ? "vcmpps" : "vcmppd", bits, [a, b], { immediate });
    }
    const commutes = { commutes: true };
    const equal = (x: Virtual, y: Virtual): Virtual => m.vector("vpcmpeqd", bits, [x, y], commutes);
    const less = (x: Virtual, y: Virtual): Virtual => m.vector("vpcmpgtd", bits, [y, x]);
    const atMost = (x: Virtual, y: Virtual): Virtual => equal(m.vector("vpminud", bits, [x, y], commutes), x);
    if (comparison === "eq") return equal(a, b);
    if (comparison === "ne") return invertMask(m, bits, equal(a, b));
    if (type === "i32") return comparison === "lt" ? less(a, b) : invertMask(m, bits, less(b, a));
    return comparison === "le" ? atMost(a, b) : invertMask(m, bits, atMost(b, a));
  },

  blend(m, wide, bits, mask, ifTrue, ifFalse) {
    const inverse = inverses.get(mask);
    if (inverse) return avx2.blend(m, wide, bits, inverse, ifFalse, ifTrue);
    if (isZero(ifFalse)) return m.vector("vandps", bits, [mask, ifTrue], { commutes: true });
    if (isZero(ifTrue)) return m.vector("vandnps", bits, [mask, ifFalse]);
    const encode: Encode = (out, result, ...[no, yes, which]) =>
      out.emit("vblendvps", vec(result, bits), vec(no, bits), vec(yes, bits), vec(which, bits));
    return m.pure("blend", VECTOR, bits, { inputs: [ifFalse, ifTrue, mask], inMemory: 0b10, encode });
  },

  combineMasks: (m, logic, bits, a, b) => m.vector(LOGIC[logic], bits, [a, b], { commutes: true }),
  invertMask,
  maskToWord: (m, bits, mask) =>
    m.general(`mask ${bits}`, [mask], 0, (out, result, a) =>
      out.emit("vmovmskps", r32(result), vec(a, bits)),
    ),

  maskFromWord(m, bits, word, first) {
    const places = times(8, (lane) => 1 << (first + lane));
    const own = m.lanes("u32", bits, places);
    const spread = m.vector("vbroadcastss", bits, [m.toVector(word)], { sourceBits: 128 });
    return m.vector("vpcmpeqd", bits, [m.vector("vpand", bits, [spread, own]), own]);
  },

  widenMask(m, lanes, mask, upper) {
    const half = shuffle(m, avx2, wordsOf(mask, upper ? 4 : 0, Math.min(lanes, 4)));
    return m.vector("vpmovsxdq", widthOf(Math.min(lanes, 4) * 2), [half], { sourceBits: 128 });
  },

  narrowMasks(m, lanes, lower, upper = lower) {
    const words = times(lanes, (lane): Word => [lane < 4 ? lower : upper, (lane % 4) * 2]);
    return shuffle(m, avx2, words);
  },

  mergeWords(m, bits, a, b, pattern) {
    const size = bits / 32;
    const [low = 0, , , , high = 0] = pattern;
    if (
      bits === 256 &&
      low % 4 === 0 &&
      high % 4 === 0 &&
      matches(pattern, (at) => (at < 4 ? low : high - 4) + at)
    )
      return m.vector("vperm2f128", bits, [a, b], { immediate: low / 4 + (high / 4) * 16 });
    const share = (first: number): Pattern =>
      pattern.map((index = -1) => (index >= first && index < first + size ? index - first : undefined));
    const immediate = pattern.reduce<number>(
      (chosen, index = 0, at) => chosen | (Number(index >= size) << at),
      0,
    );
    const moved = [permute(m, avx2, a, share(0)), permute(m, avx2, b, share(size))];
    return m.vector("vblendps", widthOf(pattern.length), moved, { immediate });
  },

  truncate(m, laneBytes, bits, value) {
    const lowBytes = laneBytes === 2 ? [0x05040100, 0x0d0c0908] : [0x0c080400];
    const packed = m.vector("vpshufb", bits, [value, m.lanes("u32", bits, lowBytes)]);
    const words = times(bits / 128, (block) => wordsOf(packed, block * 4, laneBytes)).flat();
    return shuffle(m, avx2, words);
  },

  loadMasked(m, part) {
    const bits = widthOf((part.lanes * part.laneBytes) / 4);
    const encode: Encode = (out, result, count, first, second) => {
      const [to, from] = [vector(result, bits), operandAt(part.address, first, second)];
      const partly = (makeMask: (register: number) => void): void => {
        makeMask(result);
        out.emit("vmaskmovps", to, to, from);
      };
      ifWhole(out, part, count, (mnemonic) => out.emit(mnemonic, to, from), partly);
    };
    return m.ordered(VECTOR, bits, {
      inputs: [part.count, ...registersIn(part.address)],
      inMemory: 1,
      encode,
    });
  },

  storeMasked(m, part, value) {
    const bits = widthOf((part.lanes * part.laneBytes) / 4);
    const encode: Encode = (out, _, count, stored, first, second) => {
      const [to, from] = [operandAt(part.address, first, second), vec(stored, bits)];
      const partly = (makeMask: (register: number) => void): void => {
        const borrowed = stored === 0 ? 1 : 0;
        out.emit("vmovups", ASIDE, vector(borrowed, 256));
        makeMask(borrowed);
        out.emit("vmaskmovps", to, vector(borrowed, bits), from);
        out.emit("vmovups", vector(borrowed, 256), ASIDE);
      };
      ifWhole(out, part, count, (mnemonic) => out.emit(mnemonic, to, from), partly);
    };
    m.effect({ inputs: [part.count, value, ...registersIn(part.address)], inMemory: 1, encode });
  },
};
