// The WebAssembly instructions that this package uses, by their names in the text format.

import { unsigned } from "./bytes.js";

/** Gives each name the bytes of its opcode: a prefix, then the number. */
function prefixed<N extends string>(prefix: number, numbers: Record<N, number>): Record<N, number[]> {
  return mapped(numbers, (number) => [prefix, ...unsigned(number)]);
}

function mapped<N extends string>(
  numbers: Record<N, number>,
  encode: (number: number) => number[],
): Record<N, number[]> {
  const entries = Object.entries<number>(numbers).map(([name, number]) => [name, encode(number)]);
  return Object.fromEntries(entries) as Record<N, number[]>;
}

const core = <N extends string>(numbers: Record<N, number>): Record<N, number[]> =>
  mapped(numbers, (number) => [number]);
const SATURATING = 0xfc;
const SIMD = 0xfd;
const ATOMIC = 0xfe;

/** Instructions with no immediate. */
// prettier-ignore
export const plainOpcodes = {
  ...core({
    unreachable: 0x00, return: 0x0f, drop: 0x1a, select: 0x1b,

    "i32.eqz": 0x45, "i32.eq": 0x46, "i32.ne": 0x47, "i32.lt_s": 0x48, "i32.lt_u": 0x49, "i32.gt_s": 0x4a,
    "i32.gt_u": 0x4b, "i32.le_s": 0x4c, "i32.le_u": 0x4d, "i32.ge_s": 0x4e, "i32.ge_u": 0x4f,
    "i64.eqz": 0x50, "i64.lt_u": 0x54,
    "f32.eq": 0x5b, "f32.ne": 0x5c, "f32.lt": 0x5d, "f32.le": 0x5f,
    "f64.eq": 0x61, "f64.ne": 0x62, "f64.lt": 0x63, "f64.le": 0x65,

    "i32.clz": 0x67, "i32.add": 0x6a, "i32.sub": 0x6b, "i32.mul": 0x6c, "i32.div_s": 0x6d, "i32.div_u": 0x6e,
    "i32.rem_s": 0x6f, "i32.rem_u": 0x70, "i32.and": 0x71, "i32.or": 0x72, "i32.xor": 0x73, "i32.shl": 0x74,
    "i32.shr_s": 0x75, "i32.shr_u": 0x76,
    "i64.add": 0x7c, "i64.sub": 0x7d, "i64.mul": 0x7e, "i64.div_u": 0x80, "i64.rem_u": 0x82, "i64.or": 0x84,
    "i64.shl": 0x86, "i64.shr_u": 0x88,
    "f32.abs": 0x8b, "f32.neg": 0x8c, "f32.floor": 0x8e, "f32.nearest": 0x90, "f32.sqrt": 0x91,
    "f32.add": 0x92, "f32.sub": 0x93, "f32.mul": 0x94, "f32.div": 0x95, "f32.min": 0x96, "f32.max": 0x97,
    "f64.abs": 0x99, "f64.neg": 0x9a, "f64.floor": 0x9c, "f64.nearest": 0x9e, "f64.sqrt": 0x9f,
    "f64.add": 0xa0, "f64.sub": 0xa1, "f64.mul": 0xa2, "f64.div": 0xa3, "f64.min": 0xa4, "f64.max": 0xa5,

    "i32.wrap_i64": 0xa7, "i64.extend_i32_u": 0xad,
    "f32.convert_i32_s": 0xb2, "f32.convert_i32_u": 0xb3, "f32.demote_f64": 0xb6,
    "f64.convert_i32_s": 0xb7, "f64.convert_i32_u": 0xb8, "f64.promote_f32": 0xbb,
    "i32.reinterpret_f32": 0xbc, "i64.reinterpret_f64": 0xbd,
    "f32.reinterpret_i32": 0xbe, "f64.reinterpret_i64": 0xbf,
  }),
  ...prefixed(SATURATING, {
    "i32.trunc_sat_f32_s": 0, "i32.trunc_sat_f32_u": 1, "i32.trunc_sat_f64_s": 2, "i32.trunc_sat_f64_u": 3,
    "i64.trunc_sat_f64_u": 7,
  }),
  // These two end with the numbers of their memories.
  "memory.copy": [SATURATING, 10, 0, 0],
  "memory.fill": [SATURATING, 11, 0],
  ...prefixed(SIMD, {
    "i16x8.splat": 0x10, "i32x4.splat": 0x11, "i64x2.splat": 0x12, "f32x4.splat": 0x13, "f64x2.splat": 0x14,

    "i32x4.eq": 0x37, "i32x4.ne": 0x38, "i32x4.lt_s": 0x39, "i32x4.lt_u": 0x3a, "i32x4.gt_s": 0x3b,
    "i32x4.gt_u": 0x3c, "i32x4.le_s": 0x3d, "i32x4.le_u": 0x3e, "i32x4.ge_s": 0x3f, "i32x4.ge_u": 0x40,
    "i64x2.lt_s": 0xd8,
    "f32x4.eq": 0x41, "f32x4.ne": 0x42, "f32x4.lt": 0x43, "f32x4.gt": 0x44, "f32x4.le": 0x45, "f32x4.ge": 0x46,
    "f64x2.eq": 0x47, "f64x2.ne": 0x48, "f64x2.lt": 0x49, "f64x2.gt": 0x4a, "f64x2.le": 0x4b, "f64x2.ge": 0x4c,

    "v128.not": 0x4d, "v128.and": 0x4e, "v128.andnot": 0x4f, "v128.or": 0x50, "v128.xor": 0x51,
    "v128.bitselect": 0x52, "v128.any_true": 0x53,

    "i16x8.shl": 0x8b, "i16x8.shr_s": 0x8c, "i16x8.shr_u": 0x8d,
    "i32x4.neg": 0xa1, "i32x4.shl": 0xab, "i32x4.shr_s": 0xac, "i32x4.shr_u": 0xad, "i32x4.add": 0xae,
    "i32x4.sub": 0xb1, "i32x4.mul": 0xb5, "i32x4.min_s": 0xb6, "i32x4.min_u": 0xb7, "i32x4.max_s": 0xb8,
    "i32x4.max_u": 0xb9, "i32x4.dot_i16x8_s": 0xba,
    "i64x2.neg": 0xc1, "i64x2.shl": 0xcb, "i64x2.shr_s": 0xcc, "i64x2.shr_u": 0xcd, "i64x2.add": 0xce,
    "i64x2.sub": 0xd1, "i64x2.extmul_low_i32x4_u": 0xde, "i64x2.extmul_high_i32x4_u": 0xdf,
    "f32x4.floor": 0x68, "f32x4.nearest": 0x6a, "f32x4.abs": 0xe0, "f32x4.neg": 0xe1, "f32x4.sqrt": 0xe3,
    "f32x4.add": 0xe4, "f32x4.sub": 0xe5, "f32x4.mul": 0xe6, "f32x4.div": 0xe7, "f32x4.min": 0xe8,
    "f32x4.max": 0xe9,
    "f64x2.floor": 0x75, "f64x2.nearest": 0x94, "f64x2.abs": 0xec, "f64x2.neg": 0xed, "f64x2.sqrt": 0xef,
    "f64x2.add": 0xf0, "f64x2.sub": 0xf1, "f64x2.mul": 0xf2, "f64x2.div": 0xf3, "f64x2.min": 0xf4,
    "f64x2.max": 0xf5,

    "i16x8.extend_low_i8x16_s": 0x87, "i16x8.extend_high_i8x16_s": 0x88, "i16x8.extend_low_i8x16_u": 0x89,
    "i32x4.extend_low_i16x8_s": 0xa7, "i32x4.extend_high_i16x8_s": 0xa8, "i32x4.extend_low_i16x8_u": 0xa9,
    "i32x4.extend_high_i16x8_u": 0xaa,
    "f32x4.demote_f64x2_zero": 0x5e, "f64x2.promote_low_f32x4": 0x5f,
    "i32x4.trunc_sat_f32x4_s": 0xf8, "i32x4.trunc_sat_f32x4_u": 0xf9,
    "f32x4.convert_i32x4_s": 0xfa, "f32x4.convert_i32x4_u": 0xfb,
    "i32x4.trunc_sat_f64x2_s_zero": 0xfc, "i32x4.trunc_sat_f64x2_u_zero": 0xfd,
    "f64x2.convert_low_i32x4_s": 0xfe, "f64x2.convert_low_i32x4_u": 0xff,

    "f32x4.relaxed_madd": 0x105, "f64x2.relaxed_madd": 0x107,
  }),
};

/** Instructions that take an address and a constant offset. */
// prettier-ignore
export const memoryOpcodes = {
  ...core({
    "i32.load": 0x28, "i64.load": 0x29, "f32.load": 0x2a, "f64.load": 0x2b,
    "i32.load8_s": 0x2c, "i32.load8_u": 0x2d, "i32.load16_s": 0x2e, "i32.load16_u": 0x2f,
    "i32.store": 0x36, "i64.store": 0x37, "f32.store": 0x38, "f64.store": 0x39,
    "i32.store8": 0x3a, "i32.store16": 0x3b,
  }),
  ...prefixed(SIMD, {
    "v128.load": 0x00, "v128.load8x8_s": 0x01, "v128.load8x8_u": 0x02, "v128.load16x4_s": 0x03,
    "v128.load16x4_u": 0x04, "v128.load16_splat": 0x08, "v128.load32_splat": 0x09, "v128.load64_splat": 0x0a,
    "v128.load32_zero": 0x5c, "v128.load64_zero": 0x5d, "v128.store": 0x0b,
  }),
  ...prefixed(ATOMIC, {
    "i32.atomic.load": 0x10, "i32.atomic.store": 0x17, "i32.atomic.rmw.add": 0x1e, "i32.atomic.rmw.and": 0x2c,
    "i32.atomic.rmw.or": 0x33, "i32.atomic.rmw.xor": 0x3a, "i32.atomic.rmw.xchg": 0x41,
    "i32.atomic.rmw.cmpxchg": 0x48,
  }),
};

// prettier-ignore
export const laneOpcodes = prefixed(SIMD, {
  "i32x4.extract_lane": 0x1b, "i32x4.replace_lane": 0x1c, "f32x4.extract_lane": 0x1f,
  "f32x4.replace_lane": 0x20, "f64x2.extract_lane": 0x21, "f64x2.replace_lane": 0x22,
});

// prettier-ignore
export const memoryLaneOpcodes = prefixed(SIMD, {
  "v128.load8_lane": 0x54, "v128.load16_lane": 0x55, "v128.load32_lane": 0x56, "v128.load64_lane": 0x57,
  "v128.store8_lane": 0x58, "v128.store16_lane": 0x59, "v128.store32_lane": 0x5a, "v128.store64_lane": 0x5b,
});

export type PlainName = keyof typeof plainOpcodes;
export type MemoryName = keyof typeof memoryOpcodes;
export type LaneName = keyof typeof laneOpcodes;
export type MemoryLaneName = keyof typeof memoryLaneOpcodes;
