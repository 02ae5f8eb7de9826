// What the processor and the system support, after chapters 14 and 15 of volume 1 of Intel's Software Developer's Manual.

import type { Processor } from "../../architecture.js";
import { functionAt } from "../../system/library.js";
import { mapCode, pages } from "../../system/pages.js";
import { hasDarwinFeature, isSystemAtLeast } from "../../system/processor.js";
import { Assembler, R12, RAX, RBX, RCX, RDX } from "../assembler/index.js";
import type { VectorSetName } from "../compile.js";
import { d, dword, q, Routine, type Convention } from "./routine.js";

type Registers = readonly [eax: number, ebx: number, ecx: number, edx: number];

export interface Queries {
  cpuid(leaf: number, subleaf?: number): Registers;
  /** The low half of XCR0: the registers that the system saves. It faults unless OSXSAVE is set. */
  savedState(): number;
  /** Whether the system saves AVX-512's registers from their first use, though XCR0 does not yet show it. */
  enablesAvx512Lazily(): boolean;
}

const hasBits = (word: number, ...bits: number[]): boolean => bits.every((bit) => (word >>> bit) & 1);

const [FMA, POPCNT, OSXSAVE, AVX, F16C] = [12, 23, 27, 28, 29];
const [BMI1, AVX2, BMI2, AVX512F, AVX512DQ, AVX512BW, AVX512VL] = [3, 5, 8, 16, 17, 30, 31];
const [LZCNT, AVX512_VNNI, AVX_VNNI] = [5, 11, 4];
const [XMM_STATE, YMM_STATE, MASK_STATE, ZMM_STATE, HIGH_ZMM_STATE] = [1, 2, 5, 6, 7];

const EXTENDED = 0x8000_0000;

export function describeProcessor(queries: Queries): Processor<VectorSetName> {
  // A leaf beyond the last gives another leaf's values.
  const leaf = (number: number): Registers =>
    number <= queries.cpuid(number < EXTENDED ? 0 : EXTENDED)[0] ? queries.cpuid(number) : [0, 0, 0, 0];
  const brand = Uint32Array.from([2, 3, 4].flatMap((part) => leaf(EXTENDED + part)));
  const name = Buffer.from(brand.buffer).toString("latin1").replaceAll("\0", "").trim() || "x86-64 processor";
  const hasAvx2 =
    hasBits(leaf(1)[2], FMA, POPCNT, OSXSAVE, AVX, F16C) &&
    hasBits(leaf(7)[1], BMI1, AVX2, BMI2) &&
    hasBits(leaf(EXTENDED + 1)[2], LZCNT) &&
    hasBits(queries.savedState(), XMM_STATE, YMM_STATE);
  if (!hasAvx2) return { name, sets: [] };
  const hasAvx512 =
    hasBits(leaf(7)[1], AVX512F, AVX512DQ, AVX512BW, AVX512VL) &&
    (hasBits(queries.savedState(), MASK_STATE, ZMM_STATE, HIGH_ZMM_STATE) || queries.enablesAvx512Lazily());
  const sets: VectorSetName[] = ["avx2"];
  // Leaf 7 gives the number of its last subleaf.
  if (leaf(7)[0] >= 1 && hasBits(queries.cpuid(7, 1)[0], AVX_VNNI)) sets.push("avx2-vnni");
  if (hasAvx512) sets.push("avx512");
  if (hasAvx512 && hasBits(leaf(7)[2], AVX512_VNNI)) sets.push("avx512-vnni");
  return { name, sets };
}

function query(instruction: "cpuid" | "xgetbv", convention: Convention, eax: number, ecx: number): Registers {
  const assembler = new Assembler();
  const r = new Routine(assembler, convention);
  r.emit("mov", q(R12), r.argument(0));
  r.emit("mov", d(RAX), eax);
  r.emit("mov", d(RCX), ecx);
  r.emit(instruction);
  for (const [at, register] of [RAX, RBX, RCX, RDX].entries()) r.emit("mov", dword(R12, 4 * at), d(register));
  r.end();
  const code = assembler.finish();
  const address = mapCode(code);
  const registers = new Uint32Array(4);
  functionAt(address, 1)(registers);
  pages.unmap(address, code.length);
  return [...registers] as unknown as Registers;
}

export function detect(convention: Convention): Processor<VectorSetName> {
  const leaves = new Map<string, Registers>();
  return describeProcessor({
    cpuid(leaf, subleaf = 0) {
      const key = `${leaf} ${subleaf}`;
      const registers = leaves.get(key) ?? query("cpuid", convention, leaf, subleaf);
      leaves.set(key, registers);
      return registers;
    },
    savedState: () => query("xgetbv", convention, 0, 0)[0],
    // Before Darwin 21.3, a signal's handler could corrupt the mask registers.
    enablesAvx512Lazily: () => hasDarwinFeature("avx512f") && isSystemAtLeast(21, 3),
  });
}
