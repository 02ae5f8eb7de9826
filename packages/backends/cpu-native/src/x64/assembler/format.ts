// Instructions as text, in Intel's syntax.

import { vectorName } from "./forms.js";
import type { Gpr, Label, Masking, Memory, Operand } from "./operands.js";

const FIRST_GPRS = ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"];
const GPR_SUFFIXES = { 8: "b", 16: "w", 32: "d", 64: "" };
const SIZE_NAMES: Readonly<Record<number, string>> = {
  8: "byte",
  16: "word",
  32: "dword",
  64: "qword",
  128: "xmmword",
  256: "ymmword",
  512: "zmmword",
};

export interface Instruction {
  readonly mnemonic: string;
  readonly operands: readonly Operand[];
  readonly masking: Masking | undefined;
  /** Zero if the size is not known, or no memory is accessed. */
  readonly memoryBits: number;
}

function gprName(number: number, bits: Gpr["bits"]): string {
  const name = FIRST_GPRS[number];
  if (name === undefined) return `r${number}${GPR_SUFFIXES[bits]}`;
  return { 8: `${name.replace("x", "")}l`, 16: name, 32: `e${name}`, 64: `r${name}` }[bits];
}

function formatInteger(value: number): string {
  if (!Number.isInteger(value) || Math.abs(value) < 4096) return String(value);
  return `${value < 0 ? "-" : ""}0x${Math.abs(value).toString(16)}`;
}

function formatAddress(
  { base, index, scale = 1, displacement }: Memory,
  nameOf: (label: Label) => string,
): string {
  let text = typeof base === "number" ? gprName(base, 64) : `rip+${nameOf(base)}`;
  if (index !== undefined) text += `+${gprName(index, 64)}*${scale}`;
  if (displacement !== 0) text += `${displacement < 0 ? "" : "+"}${formatInteger(displacement)}`;
  return `[${text}]`;
}

export function formatInstruction(instruction: Instruction, nameOf: (label: Label) => string): string {
  const { mnemonic, masking, memoryBits } = instruction;
  const operands = instruction.operands.map((operand) => {
    if (typeof operand === "number") return formatInteger(operand);
    switch (operand.kind) {
      case "gpr":
        return gprName(operand.number, operand.bits);
      case "vector":
        return `${vectorName(operand.bits)}${operand.number}`;
      case "mask":
        return `k${operand.number}`;
      case "label":
        return nameOf(operand);
      case "memory": {
        const size = SIZE_NAMES[memoryBits || (operand.bits ?? 0)];
        return `${size === undefined ? "" : `${size} ptr `}${formatAddress(operand, nameOf)}`;
      }
    }
  });
  const suffix = masking === undefined ? "" : `{k${masking.mask}}${masking.zeroing ? "{z}" : ""}`;
  return `${mnemonic} ${operands.map((text, index) => (index === 0 ? text + suffix : text)).join(", ")}`.trimEnd();
}
