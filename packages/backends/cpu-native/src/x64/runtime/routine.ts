// C functions in machine code, under the System V or the Windows calling convention.

import { gpr, Label, memory, vector } from "../assembler/index.js";
import { R8, R9, R12, R13, R14, R15, RAX, RBP, RBX, RCX, RDI, RDX, RSI, RSP } from "../assembler/index.js";
import type { Assembler, Gpr, Memory, Mnemonic, Operand } from "../assembler/index.js";

export interface Convention {
  readonly argumentRegisters: readonly number[];
  /** Whether an argument in a register has a slot on the stack too. */
  readonly hasShadowSpace: boolean;
  /** What a function must give back as it found it. Of a vector register, that is the low 128 bits. */
  readonly savedRegisters: readonly number[];
  readonly savedVectors: readonly number[];
}

export const SYSTEM_V: Convention = {
  argumentRegisters: [RDI, RSI, RDX, RCX, R8, R9],
  hasShadowSpace: false,
  savedRegisters: [RBX, RBP, R12, R13, R14, R15],
  savedVectors: [],
};

export const WINDOWS: Convention = {
  argumentRegisters: [RCX, RDX, R8, R9],
  hasShadowSpace: true,
  savedRegisters: [RBX, RBP, RDI, RSI, R12, R13, R14, R15],
  savedVectors: [6, 7, 8, 9, 10, 11, 12, 13, 14, 15],
};

export const q = (register: number): Gpr => gpr(register, 64);
export const d = (register: number): Gpr => gpr(register, 32);
export const qword = (base: number, offset = 0): Memory => memory(base, offset, { bits: 64 });
export const dword = (base: number, offset = 0): Memory => memory(base, offset, { bits: 32 });

// A frame, from the stack pointer up: outgoing arguments, locals, saved vectors and saved registers.
const MAX_ARGUMENTS = 5;
const LOCALS_OFFSET = 8 * MAX_ARGUMENTS;
const MAX_LOCALS = 21;
const VECTORS_OFFSET = LOCALS_OFFSET + 8 * MAX_LOCALS;

export class Routine {
  readonly entry = new Label();
  readonly #assembler: Assembler;
  readonly #convention: Convention;
  readonly #savedVectors: readonly number[];
  readonly #frameBytes: number;
  #locals = 0;

  /** Emits the prologue. Unless `usesVectors`, the routine runs on any x86-64 processor. */
  constructor(assembler: Assembler, convention: Convention, { usesVectors = false } = {}) {
    this.#assembler = assembler;
    this.#convention = convention;
    this.#savedVectors = usesVectors ? convention.savedVectors : [];
    // The return address and an even number of pushes leave the stack 8 bytes off the alignment that calls need.
    this.#frameBytes = VECTORS_OFFSET + 16 * this.#savedVectors.length + 8;
    assembler.align(16);
    this.bind(this.entry);
    for (const register of convention.savedRegisters) this.emit("push", q(register));
    this.emit("sub", q(RSP), this.#frameBytes);
    for (const [at, number] of this.#savedVectors.entries())
      this.emit("vmovups", memory(RSP, VECTORS_OFFSET + 16 * at), vector(number, 128));
  }

  emit(mnemonic: Mnemonic, ...operands: readonly Operand[]): void {
    this.#assembler.emit(mnemonic, ...operands);
  }

  bind(label = new Label()): Label {
    this.#assembler.bind(label);
    return label;
  }

  /** A word of the frame, which lasts through calls of kernels. */
  local(): Memory {
    if (this.#locals === MAX_LOCALS) throw new Error("A routine has too many locals.");
    return qword(RSP, LOCALS_OFFSET + 8 * this.#locals++);
  }

  /** The register of one of the first four arguments, of this routine or of a call. */
  argument(index: 0 | 1 | 2 | 3): Gpr {
    return q(this.#convention.argumentRegisters[index] ?? RAX);
  }

  /** Clobbers rax. No value may be in, or be addressed by, an argument's register. */
  pass(values: readonly Operand[]): void {
    const { argumentRegisters, hasShadowSpace } = this.#convention;
    for (const [at, value] of values.entries()) {
      const register = argumentRegisters[at];
      this.emit("mov", q(register ?? RAX), value);
      if (register !== undefined) continue;
      this.emit("mov", qword(RSP, 8 * (hasShadowSpace ? at : at - argumentRegisters.length)), q(RAX));
    }
  }

  /** Calls the C function at a fixed address. Its result is in rax. */
  call(address: number, ...values: readonly Operand[]): void {
    this.pass(values);
    this.emit("mov", q(RAX), address);
    this.emit("call", q(RAX));
  }

  /** Emits the epilogue, without the `ret` or the jump that must follow. */
  leave(): void {
    for (const [at, number] of this.#savedVectors.entries())
      this.emit("vmovups", vector(number, 128), memory(RSP, VECTORS_OFFSET + 16 * at));
    this.emit("add", q(RSP), this.#frameBytes);
    for (const register of this.#convention.savedRegisters.toReversed()) this.emit("pop", q(register));
  }

  /** Emits the epilogue and returns. Gives the routine's entry. */
  end(): Label {
    this.leave();
    this.emit("ret");
    return this.entry;
  }
}
