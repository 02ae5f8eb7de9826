// Conversions between number types. The processor converts only signed integers, so u32 goes through those.

import type { ScalarType, ValueType } from "@samebit/kernel/ir";
import type { Virtual } from "../../compiler/code.js";
import type { Mnemonic } from "../assembler/index.js";
import type { Width } from "../output.js";
import { halfOf } from "./machine.js";
import { regroup, wordsOf } from "./shuffles.js";
import type { Selected, Selection } from "./values.js";

const TOP_BIT = 2 ** 31;
const TOWARD_ZERO = 0b1011;

function betweenWords(s: Selection, from: ScalarType, to: ScalarType, bits: Width, x: Virtual): Virtual {
  const run = (mnemonic: Mnemonic, ...inputs: Virtual[]): Virtual => s.vector(mnemonic, bits, inputs);
  const { and, or } = s.set.logic;
  if (from === "i32") return run("vcvtdq2ps", x);
  if (to === "i32") return run("vcvttps2dq", x);
  if (from === "u32") {
    // Both halves convert exactly, so only their sum rounds.
    const high = run(
      "vmulps",
      run("vcvtdq2ps", s.shift("vpsrld", bits, x, 16)),
      s.lanes("f32", bits, [2 ** 16]),
    );
    return run("vaddps", high, run("vcvtdq2ps", run(and, x, s.lanes("u32", bits, [0xffff]))));
  }
  // From 2³¹ on, the conversion gives just the top bit.
  const small = run("vcvttps2dq", x);
  const excess = run("vcvttps2dq", run("vsubps", x, s.lanes("f32", bits, [TOP_BIT])));
  return run(or, small, run(and, excess, s.shift("vpsrad", bits, small, 31)));
}

function toF64(s: Selection, from: ScalarType, bits: Width, x: Virtual): Virtual {
  const sourceBits = halfOf(bits);
  if (from !== "u32") return s.vector(from === "f32" ? "vcvtps2pd" : "vcvtdq2pd", bits, [x], { sourceBits });
  const centred = s.vector(s.set.logic.xor, sourceBits, [x, s.lanes("u32", sourceBits, [TOP_BIT])]);
  return s.vector("vaddpd", bits, [toF64(s, "i32", bits, centred), s.lanes("f64", bits, [TOP_BIT])]);
}

function fromF64(s: Selection, to: ScalarType, bits: Width, x: Virtual): Virtual {
  const resultBits = halfOf(bits);
  if (to !== "u32")
    return s.vector(to === "f32" ? "vcvtpd2ps" : "vcvttpd2dq", bits, [x], { resultBits, inRegisters: true });
  const whole = s.vector(s.set.round.f64, bits, [x], { immediate: TOWARD_ZERO });
  const centred = fromF64(s, "i32", bits, s.vector("vsubpd", bits, [whole, s.lanes("f64", bits, [TOP_BIT])]));
  return s.vector(s.set.logic.xor, resultBits, [centred, s.lanes("u32", resultBits, [TOP_BIT])]);
}

export function convert(s: Selection, value: Selected, type: ValueType): Selected {
  const [from, to] = [value.type.scalar, type.scalar];
  const { lanes, bits } = s.layoutOf(from === "f64" ? value.type : type);
  if (from === "f64") {
    const words = s.vectorsOf(value).flatMap((part) => wordsOf(fromF64(s, to, bits, part), 0, lanes));
    return s.fromWords(type, words);
  }
  const parts =
    to === "f64"
      ? regroup(s, s.set, s.wordsOf(value), lanes).map((part) => toF64(s, from, bits, part))
      : s.vectorsOf(value).map((part) => betweenWords(s, from, to, bits, part));
  return s.fromVectors(type, parts);
}

/** The low bytes of each lane, side by side. */
export function packedParts(s: Selection, value: Selected, laneBytes: 1 | 2): readonly Virtual[] {
  if (value.packed?.laneBytes === laneBytes) return value.packed.parts;
  const { bits } = s.layoutOf(value.type);
  const parts = s.vectorsOf(value);
  return value.type.lanes === 1 ? parts : parts.map((part) => s.set.truncate(s, laneBytes, bits, part));
}

export function fromPacked(
  s: Selection,
  type: ValueType,
  parts: readonly Virtual[],
  laneBytes: 1 | 2,
): Selected {
  const { bits } = s.layoutOf(type);
  const [mnemonic, sourceBits] =
    laneBytes === 2 ? (["vpmovzxwd", halfOf(bits)] as const) : (["vpmovzxbd", 128] as const);
  const extended = parts.map((part) => s.vector(mnemonic, bits, [part], { sourceBits }));
  return { ...s.fromVectors(type, extended), packed: { laneBytes, parts } };
}

export function widenF16(s: Selection, value: Selected, type: ValueType): Selected {
  const { bits } = s.layoutOf(type);
  const parts = packedParts(s, value, 2);
  return {
    type,
    parts: parts.map((part) => s.vector("vcvtph2ps", bits, [part], { sourceBits: halfOf(bits) })),
  };
}

export function narrowF16(s: Selection, value: Selected, type: ValueType): Selected {
  const { bits } = s.layoutOf(type);
  const toNearestEven = { immediate: 0, resultBits: halfOf(bits), inRegisters: true };
  const parts = s.vectorsOf(value).map((part) => s.vector("vcvtps2ph", bits, [part], toNearestEven));
  return fromPacked(s, type, parts, 2);
}
