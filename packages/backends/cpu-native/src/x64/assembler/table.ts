// The instructions, after volume 2 of Intel's Software Developer's Manual. A row is "operands | fields | encoding".
//
// Operands, with "/" between alternatives:
//   r              a general-purpose register of 32 or 64 bits. The row stands for both sizes
//   v, h           a vector register of 128, 256 or 512 bits, and one of half that size. The row stands for all three
//   m, mh, mq      memory of the size of r or v, of half of it, and of a quarter
//   r8..r64, xmm, ymm, zmm, k, m8..m256, and "address" for memory that is not read
//   s8, s32        an immediate that is sign-extended;  i8, i16, i32, i64 one that is not;  rel8, rel32 a label
// Fields, a letter for each operand:
//   R ModRM.reg,  M ModRM.r/m,  V vvvv,  O the opcode's low bits,  I the immediate,  S the top of an immediate byte
// Encoding:
//   VEX, EVEX      the prefixes that have the instruction, with ".W1" where W is set. Neither means a legacy encoding
//   L0, L1, L2     the vector lengths, where they are not all three (with v) or the shortest (without)
//   W1, nomask     REX.W is set;  EVEX takes no mask
//   then the bytes, and "/n" for a constant ModRM.reg
// The first row that fits is taken, so shorter encodings come first.

type Rows = readonly string[];

const CONDITION_CODES = {
  b: 0x2,
  ae: 0x3,
  e: 0x4,
  ne: 0x5,
  be: 0x6,
  a: 0x7,
  s: 0x8,
  ns: 0x9,
  p: 0xa,
  np: 0xb,
  l: 0xc,
  ge: 0xd,
  le: 0xe,
  g: 0xf,
} as const;

export type Condition = keyof typeof CONDITION_CODES;

function hex(byte: number): string {
  return byte.toString(16).toUpperCase().padStart(2, "0");
}

function conditional<Stem extends string>(
  stem: Stem,
  rows: (code: number) => Rows,
): Record<`${Stem}${Condition}`, Rows> {
  const entries = Object.entries(CONDITION_CODES).map(([condition, code]) => [stem + condition, rows(code)]);
  return Object.fromEntries(entries) as Record<`${Stem}${Condition}`, Rows>;
}

/** The eight operations of the 8086 differ in three bits of the opcode, or in ModRM.reg. */
function arithmetic(operation: number): Rows {
  return [
    `r/m r | MR | ${hex(8 * operation + 1)}`,
    `r m | RM | ${hex(8 * operation + 3)}`,
    `r/m s8 | MI | 83 /${operation}`,
    `r/m s32 | MI | 81 /${operation}`,
  ];
}

/** One operation on packed and on scalar floats of both sizes. */
function floats<Stem extends string>(
  stem: Stem,
  ps: string,
  pd: string,
  ss: string,
  sd: string,
): Record<`${Stem}${"ps" | "pd" | "ss" | "sd"}`, Rows> {
  const rows: Record<string, Rows> = {
    [`${stem}ps`]: [`v v v/m | RVM | ${ps}`],
    [`${stem}pd`]: [`v v v/m | RVM | ${pd}`],
    [`${stem}ss`]: [`xmm xmm xmm/m32 | RVM | ${ss}`],
    [`${stem}sd`]: [`xmm xmm xmm/m64 | RVM | ${sd}`],
  };
  return rows;
}

function floatArithmetic<Stem extends string>(stem: Stem, opcode: string): ReturnType<typeof floats<Stem>> {
  const [single, double] = ["VEX EVEX", "VEX EVEX.W1"];
  return floats(
    stem,
    `${single} 0F ${opcode}`,
    `${double} 66 0F ${opcode}`,
    `${single} F3 0F ${opcode}`,
    `${double} F2 0F ${opcode}`,
  );
}

function fusedMultiplyAdd<Stem extends string>(stem: Stem, opcode: number): ReturnType<typeof floats<Stem>> {
  const [single, double] = ["VEX EVEX 66 0F 38", "VEX.W1 EVEX.W1 66 0F 38"];
  const [packed, scalar] = [hex(opcode), hex(opcode + 1)];
  return floats(
    stem,
    `${single} ${packed}`,
    `${double} ${packed}`,
    `${single} ${scalar}`,
    `${double} ${scalar}`,
  );
}

function binary(encoding: string): Rows {
  return [`v v v/m | RVM | ${encoding}`];
}

function vectorShift(evex: string, bytes: string): Rows {
  return [`v v i8 | VMI | VEX ${bytes}`, `v v/m i8 | VMI | ${evex} ${bytes}`];
}

export const TABLE = {
  mov: [
    "r/m r | MR | 89",
    "r m | RM | 8B",
    "m8 r8 | MR | 88",
    "m16 r16 | MR | 66 89",
    "r32 i32 | OI | B8",
    "r/m s32 | MI | C7 /0",
    "r64 i64 | OI | W1 B8",
    "m8 i8 | MI | C6 /0",
    "m16 i16 | MI | 66 C7 /0",
  ],
  movzx: ["r r8/m8 | RM | 0F B6", "r r16/m16 | RM | 0F B7"],
  movsxd: ["r64 r32/m32 | RM | W1 63"],
  lea: ["r address | RM | 8D"],
  add: arithmetic(0),
  or: arithmetic(1),
  and: arithmetic(4),
  sub: arithmetic(5),
  xor: arithmetic(6),
  cmp: arithmetic(7),
  test: ["r/m r | MR | 85", "r/m s32 | MI | F7 /0"],
  imul: ["r r/m | RM | 0F AF", "r r/m s8 | RMI | 6B", "r r/m s32 | RMI | 69"],
  not: ["r/m | M | F7 /2"],
  neg: ["r/m | M | F7 /3"],
  div: ["r/m | M | F7 /6"],
  inc: ["r/m | M | FF /0"],
  dec: ["r/m | M | FF /1"],
  shl: ["r/m i8 | MI | C1 /4"],
  shr: ["r/m i8 | MI | C1 /5"],
  sar: ["r/m i8 | MI | C1 /7"],
  shlx: ["r r/m r | RMV | VEX 66 0F 38 F7"],
  shrx: ["r r/m r | RMV | VEX F2 0F 38 F7"],
  sarx: ["r r/m r | RMV | VEX F3 0F 38 F7"],
  lzcnt: ["r r/m | RM | F3 0F BD"],
  ...conditional("cmov", (code) => [`r r/m | RM | 0F ${hex(0x40 + code)}`]),
  ...conditional("set", (code) => [`r8/m8 | M | 0F ${hex(0x90 + code)} /0`]),
  ...conditional("j", (code) => [`rel8 | I | ${hex(0x70 + code)}`, `rel32 | I | 0F ${hex(0x80 + code)}`]),
  jmp: ["rel8 | I | EB", "rel32 | I | E9", "r64/m64 | M | FF /4"],
  call: ["rel32 | I | E8", "r64/m64 | M | FF /2"],
  ret: ["| | C3"],
  push: ["r64 | O | 50"],
  pop: ["r64 | O | 58"],
  xchg: ["r/m r | MR | 87"],
  "lock xadd": ["m r | MR | F0 0F C1"],
  "lock cmpxchg": ["m r | MR | F0 0F B1"],
  "rep movsb": ["| | F3 A4"],
  pause: ["| | F3 90"],
  cpuid: ["| | 0F A2"],
  xgetbv: ["| | 0F 01 D0"],
  prefetcht1: ["m8 | M | 0F 18 /2"],
  vldmxcsr: ["m32 | M | VEX 0F AE /2"],
  vstmxcsr: ["m32 | M | VEX 0F AE /3"],
  vzeroupper: ["| | VEX 0F 77"],

  vmovups: ["v v/m | RM | VEX EVEX 0F 10", "m v | MR | VEX EVEX 0F 11"],
  vmovupd: ["v v/m | RM | VEX EVEX.W1 66 0F 10", "m v | MR | VEX EVEX.W1 66 0F 11"],
  vmovss: ["xmm m32 | RM | VEX EVEX F3 0F 10", "m32 xmm | MR | VEX EVEX F3 0F 11"],
  vmovsd: ["xmm m64 | RM | VEX EVEX.W1 F2 0F 10", "m64 xmm | MR | VEX EVEX.W1 F2 0F 11"],
  vmovd: ["xmm r32/m32 | RM | VEX EVEX nomask 66 0F 6E", "r32/m32 xmm | MR | VEX EVEX nomask 66 0F 7E"],
  vbroadcastss: ["v xmm/m32 | RM | VEX EVEX 66 0F 38 18"],
  vbroadcastsd: ["v xmm/m64 | RM | VEX EVEX.W1 L1 L2 66 0F 38 19"],
  vmovddup: ["xmm xmm/m64 | RM | VEX EVEX.W1 F2 0F 12", "v v/m | RM | VEX EVEX.W1 L1 L2 F2 0F 12"],
  vpbroadcastd: ["v xmm/m32 | RM | VEX EVEX 66 0F 38 58", "v r32 | RM | EVEX 66 0F 38 7C"],
  vmaskmovps: ["v v m | RVM | VEX 66 0F 38 2C", "m v v | MVR | VEX 66 0F 38 2E"],

  ...floatArithmetic("vadd", "58"),
  ...floatArithmetic("vmul", "59"),
  ...floatArithmetic("vsub", "5C"),
  ...floatArithmetic("vmin", "5D"),
  ...floatArithmetic("vdiv", "5E"),
  ...floatArithmetic("vmax", "5F"),
  ...fusedMultiplyAdd("vfmadd132", 0x98),
  ...fusedMultiplyAdd("vfmadd213", 0xa8),
  ...fusedMultiplyAdd("vfmadd231", 0xb8),
  vsqrtps: ["v v/m | RM | VEX EVEX 0F 51"],
  vsqrtpd: ["v v/m | RM | VEX EVEX.W1 66 0F 51"],
  vsqrtss: ["xmm xmm xmm/m32 | RVM | VEX EVEX F3 0F 51"],
  vsqrtsd: ["xmm xmm xmm/m64 | RVM | VEX EVEX.W1 F2 0F 51"],
  vroundps: ["v v/m i8 | RMI | VEX 66 0F 3A 08"],
  vroundpd: ["v v/m i8 | RMI | VEX 66 0F 3A 09"],
  vrndscaleps: ["v v/m i8 | RMI | EVEX 66 0F 3A 08"],
  vrndscalepd: ["v v/m i8 | RMI | EVEX.W1 66 0F 3A 09"],
  vcmpps: ["v v v/m i8 | RVMI | VEX 0F C2", "k v v/m i8 | RVMI | EVEX 0F C2"],
  vcmppd: ["v v v/m i8 | RVMI | VEX 66 0F C2", "k v v/m i8 | RVMI | EVEX.W1 66 0F C2"],

  vandps: binary("VEX EVEX 0F 54"),
  vandnps: binary("VEX EVEX 0F 55"),
  vorps: binary("VEX EVEX 0F 56"),
  vxorps: binary("VEX EVEX 0F 57"),
  vpand: binary("VEX 66 0F DB"),
  vpandn: binary("VEX 66 0F DF"),
  vpor: binary("VEX 66 0F EB"),
  vpxor: binary("VEX 66 0F EF"),
  vpandd: binary("EVEX 66 0F DB"),
  vpandnd: binary("EVEX 66 0F DF"),
  vpord: binary("EVEX 66 0F EB"),
  vpxord: binary("EVEX 66 0F EF"),
  vpaddd: binary("VEX EVEX 66 0F FE"),
  vpsubd: binary("VEX EVEX 66 0F FA"),
  vpmulld: binary("VEX EVEX 66 0F 38 40"),
  vpmuludq: binary("VEX EVEX.W1 66 0F F4"),
  vpmaddwd: binary("VEX EVEX 66 0F F5"),
  // The two encodings belong to different extensions, and a processor may have either alone.
  vpdpbusd: binary("EVEX 66 0F 38 50"),
  "{vex} vpdpbusd": binary("VEX 66 0F 38 50"),
  vpminsd: binary("VEX EVEX 66 0F 38 39"),
  vpminud: binary("VEX EVEX 66 0F 38 3B"),
  vpmaxsd: binary("VEX EVEX 66 0F 38 3D"),
  vpmaxud: binary("VEX EVEX 66 0F 38 3F"),
  vpsllw: vectorShift("EVEX", "66 0F 71 /6"),
  vpsrlw: vectorShift("EVEX", "66 0F 71 /2"),
  vpsraw: vectorShift("EVEX", "66 0F 71 /4"),
  vpslld: vectorShift("EVEX", "66 0F 72 /6"),
  vpsrld: vectorShift("EVEX", "66 0F 72 /2"),
  vpsrad: vectorShift("EVEX", "66 0F 72 /4"),
  vpsrlq: vectorShift("EVEX.W1", "66 0F 73 /2"),
  vpsllvd: binary("VEX EVEX 66 0F 38 47"),
  vpsrlvd: binary("VEX EVEX 66 0F 38 45"),
  vpsravd: binary("VEX EVEX 66 0F 38 46"),
  vpcmpeqd: binary("VEX 66 0F 76"),
  vpcmpgtd: binary("VEX 66 0F 66"),
  vpcmpd: ["k v v/m i8 | RVMI | EVEX 66 0F 3A 1F"],
  vpcmpud: ["k v v/m i8 | RVMI | EVEX 66 0F 3A 1E"],
  vblendvps: ["v v v/m v | RVMS | VEX 66 0F 3A 4A"],
  vblendps: ["v v v/m i8 | RVMI | VEX 66 0F 3A 0C"],
  vblendmps: binary("EVEX 66 0F 38 65"),
  vblendmpd: binary("EVEX.W1 66 0F 38 65"),
  vmovmskps: ["r32 v | RM | VEX 0F 50"],

  vcvtdq2ps: ["v v/m | RM | VEX EVEX 0F 5B"],
  vcvttps2dq: ["v v/m | RM | VEX EVEX F3 0F 5B"],
  vcvtdq2pd: ["v h/mh | RM | VEX EVEX F3 0F E6"],
  vcvttpd2dq: ["h v/m | RM | VEX EVEX.W1 66 0F E6"],
  vcvtps2pd: ["v h/mh | RM | VEX EVEX 0F 5A"],
  vcvtpd2ps: ["h v/m | RM | VEX EVEX.W1 66 0F 5A"],
  vcvtph2ps: ["v h/mh | RM | VEX EVEX 66 0F 38 13"],
  vcvtps2ph: ["h/mh v i8 | MRI | VEX EVEX 66 0F 3A 1D"],
  vcvtsi2sd: ["xmm xmm r64/m64 | RVM | VEX.W1 EVEX.W1 nomask F2 0F 2A"],
  vcvttsd2si: ["r64 xmm/m64 | RM | VEX.W1 EVEX.W1 nomask F2 0F 2C"],
  vpmovzxbd: ["v xmm/mq | RM | VEX EVEX 66 0F 38 31"],
  vpmovsxbd: ["v xmm/mq | RM | VEX EVEX 66 0F 38 21"],
  vpmovzxwd: ["v h/mh | RM | VEX EVEX 66 0F 38 33"],
  vpmovsxdq: ["v h/mh | RM | VEX EVEX 66 0F 38 25"],
  vpmovdb: ["xmm/mq v | MR | EVEX F3 0F 38 31"],
  vpmovdw: ["h/mh v | MR | EVEX F3 0F 38 33"],

  vpshufb: binary("VEX EVEX 66 0F 38 00"),
  vshufps: ["v v v/m i8 | RVMI | VEX EVEX 0F C6"],
  vunpcklps: binary("VEX EVEX 0F 14"),
  vunpckhps: binary("VEX EVEX 0F 15"),
  vpermilps: ["v v/m i8 | RMI | VEX EVEX 66 0F 3A 04"],
  vpermps: binary("VEX EVEX L1 L2 66 0F 38 16"),
  vperm2f128: ["v v v/m i8 | RVMI | VEX L1 66 0F 3A 06"],
  vpermi2ps: binary("EVEX 66 0F 38 77"),
  vextractf128: ["xmm/m128 v i8 | MRI | VEX L1 66 0F 3A 19"],
  vinsertf128: ["v v xmm/m128 i8 | RVMI | VEX L1 66 0F 3A 18"],
  vextractf32x4: ["xmm/m128 v i8 | MRI | EVEX L1 L2 66 0F 3A 19"],
  vinsertf32x4: ["v v xmm/m128 i8 | RVMI | EVEX L1 L2 66 0F 3A 18"],
  vextractf64x4: ["ymm/m256 v i8 | MRI | EVEX.W1 L2 66 0F 3A 1B"],
  vinsertf64x4: ["v v ymm/m256 i8 | RVMI | EVEX.W1 L2 66 0F 3A 1A"],

  kmovw: [
    "k k/m16 | RM | VEX 0F 90",
    "m16 k | MR | VEX 0F 91",
    "k r32 | RM | VEX 0F 92",
    "r32 k | RM | VEX 0F 93",
  ],
  kandw: ["k k k | RVM | VEX L1 0F 41"],
  korw: ["k k k | RVM | VEX L1 0F 45"],
  kxorw: ["k k k | RVM | VEX L1 0F 47"],
  knotw: ["k k | RM | VEX 0F 44"],
  kshiftrw: ["k k i8 | RMI | VEX.W1 66 0F 3A 30"],
  kunpckbw: ["k k k | RVM | VEX L1 66 0F 4B"],
} satisfies Record<string, Rows>;

export type Mnemonic = keyof typeof TABLE;
