// Writes one instruction's bytes. The formats are those of chapter 2 of volume 2 of Intel's manual.

import type { Form } from "./forms.js";
import { RBP, RSP, type Masking, type Memory, type Operand } from "./operands.js";

export const MAX_INSTRUCTION_BYTES = 15;

function writeInteger(code: Uint8Array, at: number, value: number, sizeBytes: number): number {
  for (let index = 0; index < sizeBytes; index++) {
    code[at++] = index < 4 ? value >> (8 * index) : Math.floor(value / 2 ** 32) >> (8 * index - 32);
  }
  return at;
}

/** ModRM, SIB and the displacement. An 8-bit displacement counts in units of `unitBytes`. */
function writeAddress(code: Uint8Array, at: number, reg: number, address: Memory, unitBytes: number): number {
  const { base, index, displacement } = address;
  if (typeof base !== "number") {
    code[at++] = (reg << 3) | RBP;
    return writeInteger(code, at, 0, 4);
  }
  // Without a displacement, the number of rbp and r13 means "relative to rip". That of rsp and r12 means "SIB follows".
  const low = base & 7;
  const isShort =
    displacement % unitBytes === 0 && displacement >= -128 * unitBytes && displacement < 128 * unitBytes;
  const mod = displacement === 0 && low !== RBP ? 0 : isShort ? 1 : 2;
  const hasSib = index !== undefined || low === RSP;
  code[at++] = (mod << 6) | (reg << 3) | (hasSib ? RSP : low);
  if (index !== undefined)
    code[at++] = ((31 - Math.clz32(address.scale ?? 1)) << 6) | ((index & 7) << 3) | low;
  else if (hasSib) code[at++] = (RSP << 3) | low;
  if (mod === 1) code[at++] = displacement / unitBytes;
  return mod === 2 ? writeInteger(code, at, displacement, 4) : at;
}

/** Encodes an instruction at `at`, and returns where it ends. The distance to a label is left as zero. */
export function encode(
  code: Uint8Array,
  at: number,
  form: Form,
  operands: readonly Operand[],
  masking: Masking | undefined,
): number {
  const { scheme, fields, prefix, escapes, opcode, w, length } = form;
  let reg = form.extension;
  let vvvv = 0;
  let rm = 0;
  let address: Memory | undefined;
  let hasModRm = false;
  let immediate = 0;
  let immediateBytes = form.immediateBits >> 3;
  // Without REX, the byte registers 4 to 7 are ah to bh.
  let needsRex = false;
  let index = 0;
  for (const operand of operands) {
    const field = fields[index++];
    if (typeof operand === "number") immediate = operand;
    else if (operand.kind === "memory") {
      address = operand;
      hasModRm = true;
    } else if (operand.kind !== "label") {
      const { number } = operand;
      if (field === "R") reg = number;
      else if (field === "V") vvvv = number;
      else if (field === "S") {
        immediate = number << 4;
        immediateBytes = 1;
      } else {
        rm = number;
        hasModRm = field === "M";
      }
      needsRex ||= operand.kind === "gpr" && operand.bits === 8 && number >= 4;
    }
  }

  // The fourth bits of the register numbers. For a register in r/m, EVEX keeps the fifth in X.
  const r = (reg >> 3) & 1;
  const x = address === undefined ? rm >> 4 : (address.index ?? 0) >> 3;
  const b = address === undefined ? (rm >> 3) & 1 : typeof address.base === "number" ? address.base >> 3 : 0;
  const rxb = (r << 2) | (x << 1) | b;
  if (scheme === "legacy") {
    if (prefix !== undefined) code[at++] = prefix;
    if (needsRex || w !== 0 || rxb !== 0) code[at++] = 0x40 | (w << 3) | rxb;
    for (const byte of escapes) code[at++] = byte;
  } else {
    const map = escapes.length === 1 ? 1 : escapes[1] === 0x38 ? 2 : 3;
    const pp = prefix === undefined ? 0 : prefix === 0x66 ? 1 : prefix === 0xf3 ? 2 : 3;
    const wvvvvpp = (w << 7) | ((~vvvv & 15) << 3) | pp;
    if (scheme === "EVEX") {
      code[at++] = 0x62;
      code[at++] = (~rxb << 5) | (~reg & 16) | map;
      code[at++] = wvvvvpp | 4;
      code[at++] = (masking?.zeroing ? 0x80 : 0) | (length << 5) | ((~vvvv & 16) >> 1) | (masking?.mask ?? 0);
    } else if (map === 1 && (w | x | b) === 0) {
      code[at++] = 0xc5;
      code[at++] = (~r << 7) | wvvvvpp | (length << 2);
    } else {
      code[at++] = 0xc4;
      code[at++] = (~rxb << 5) | map;
      code[at++] = wvvvvpp | (length << 2);
    }
  }
  code[at++] = opcode | (hasModRm ? 0 : rm & 7);

  if (address !== undefined)
    at = writeAddress(code, at, reg & 7, address, scheme === "EVEX" ? form.memoryBits >> 3 : 1);
  else if (hasModRm) code[at++] = 0xc0 | ((reg & 7) << 3) | (rm & 7);
  return immediateBytes === 0 ? at : writeInteger(code, at, immediate, immediateBytes);
}
