// The operands of x86-64 instructions. They are plain values, which any number of instructions may share.

export interface Gpr {
  readonly kind: "gpr";
  readonly number: number;
  readonly bits: 8 | 16 | 32 | 64;
}

export interface Vector {
  readonly kind: "vector";
  readonly number: number;
  readonly bits: 128 | 256 | 512;
}

/** One of AVX-512's mask registers, k0 to k7. */
export interface Mask {
  readonly kind: "mask";
  readonly number: number;
}

/** The address `base + index * scale + displacement`. `base` and `index` are numbers of general-purpose registers. */
export interface Memory {
  readonly kind: "memory";
  /** A label is addressed relative to the instruction pointer, and takes no index. */
  readonly base: number | Label;
  readonly index?: number | undefined;
  readonly scale?: 1 | 2 | 4 | 8 | undefined;
  readonly displacement: number;
  /** Needed only where no register gives the size: `cmp [m], 0`, `movzx eax, [m]`, `vcvtpd2ps xmm0, [m]`. */
  readonly bits?: Gpr["bits"] | Vector["bits"] | undefined;
}

/** A place in the code, which `Assembler.bind` fixes. */
export class Label {
  readonly kind = "label";
}

/** A number is an immediate. A 32-bit operation takes it signed or unsigned. */
export type Operand = Gpr | Vector | Mask | Memory | Label | number;

/** The lanes that an instruction writes: those set in k1 to k7. The others are zeroed, or keep their values. */
export interface Masking {
  readonly mask: number;
  readonly zeroing: boolean;
}

export const RAX = 0;
export const RCX = 1;
export const RDX = 2;
export const RBX = 3;
export const RSP = 4;
export const RBP = 5;
export const RSI = 6;
export const RDI = 7;
export const R8 = 8;
export const R9 = 9;
export const R10 = 10;
export const R11 = 11;
export const R12 = 12;
export const R13 = 13;
export const R14 = 14;
export const R15 = 15;

export function gpr(number: number, bits: Gpr["bits"]): Gpr {
  return { kind: "gpr", number, bits };
}

export function vector(number: number, bits: Vector["bits"]): Vector {
  return { kind: "vector", number, bits };
}

export function mask(number: number): Mask {
  return { kind: "mask", number };
}

export function memory(
  base: Memory["base"],
  displacement = 0,
  options?: Pick<Memory, "index" | "scale" | "bits">,
): Memory {
  return {
    kind: "memory",
    base,
    index: options?.index,
    scale: options?.scale,
    displacement,
    bits: options?.bits,
  };
}
