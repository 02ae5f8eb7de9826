// The common forms of instructions, over virtual registers.

import type { ScalarType } from "@samebit/kernel/ir";
import { Code, GENERAL, VECTOR, type Virtual } from "../../compiler/code.js";
import { gpr, RAX, type Mnemonic } from "../assembler/index.js";
import { r32, r64, vec, type Encode, type Width } from "../output.js";

/** An integer operand that may be known. */
export type Integer = Virtual | number;

export interface VectorOptions {
  readonly immediate?: number;
  readonly commutes?: boolean;
  /** No operand may be in memory. */
  readonly inRegisters?: boolean;
  /** The width of the last input, or of the result, where it is not the instruction's. */
  readonly sourceBits?: Width;
  readonly resultBits?: Width;
  readonly speculative?: boolean;
}

/** The narrowest register that holds so many 32-bit words. */
export const widthOf = (words: number): Width => (words > 8 ? 512 : words > 4 ? 256 : 128);
export const halfOf = (bits: Width): Width => widthOf(bits / 64);

export function times<T>(count: number, make: (at: number) => T): T[] {
  const made: T[] = [];
  for (let at = 0; at < count; at++) made.push(make(at));
  return made;
}

export const isZero = ({ constant }: Virtual): boolean => constant?.every((byte) => byte === 0) ?? false;

const ARRAYS = { f64: Float64Array, f32: Float32Array, i32: Int32Array, u32: Uint32Array, bool: Uint32Array };
const COMMUTATIVE: readonly Mnemonic[] = ["add", "imul", "and", "or", "xor"];

export class Machine extends Code<Encode> {
  /** For a value that was moved between a general register and a vector's first lane, the other one. */
  readonly #twins = new Map<Virtual, Virtual>();

  integer(value: Integer): Virtual {
    if (typeof value !== "number") return value;
    return this.constant(`integer ${value >>> 0}`, GENERAL, () => Uint32Array.of(value, 0));
  }

  /** `values` repeat to fill the register. */
  lanes(type: ScalarType, bits: Width, values: readonly number[]): Virtual {
    const name = `${type} ${bits} ${values.map((value) => (Object.is(value, -0) ? "-0" : value)).join()}`;
    return this.constant(name, VECTOR, () => {
      const contents = new ARRAYS[type](new ArrayBuffer(bits / 8));
      for (let at = 0; at < contents.length; at++) contents[at] = values[at % values.length] ?? 0;
      return contents;
    });
  }

  general(name: string, inputs: readonly Virtual[], inMemory: number, encode: Encode): Virtual {
    return this.pure(name, GENERAL, 64, { inputs, inMemory, encode });
  }

  /** `mnemonic a, b`, for an instruction that overwrites its first operand. */
  arithmetic(mnemonic: Mnemonic, a: Integer, b: Integer, size: 32 | 64 = 32): Virtual {
    const commutes = COMMUTATIVE.includes(mnemonic);
    if (commutes && typeof a === "number" && typeof b !== "number")
      return this.arithmetic(mnemonic, b, a, size);
    const r = size === 32 ? r32 : r64;
    const name = `${mnemonic}${size}`;
    if (typeof b === "number") {
      return this.general(`${name} ${b}`, [this.integer(a)], 1, (out, result, left) => {
        if (mnemonic === "imul") {
          out.emit("imul", r(result), r(left), b | 0);
          return;
        }
        if (left !== result) out.emit("mov", r(result), r(left));
        out.emit(mnemonic, r(result), b | 0);
      });
    }
    return this.general(name, [this.integer(a), b], 0b11, (out, result, left, right) => {
      if (right === result && commutes) {
        out.emit(mnemonic, r(result), r(left));
        return;
      }
      const work = right === result ? RAX : result;
      if (left !== work) out.emit("mov", r(work), r(left));
      out.emit(mnemonic, r(work), r(right));
      if (work !== result) out.emit("mov", r(result), r(work));
    });
  }

  signExtend(value: Virtual): Virtual {
    return this.general("movsxd", [value], 1, (out, result, a) =>
      out.emit("movsxd", gpr(result, 64), r32(a)),
    );
  }

  /** `mnemonic result, inputs…`. The last input may be in memory. */
  vector(mnemonic: Mnemonic, bits: Width, inputs: readonly Virtual[], options: VectorOptions = {}): Virtual {
    const { immediate, commutes, inRegisters, sourceBits = bits, resultBits = bits } = options;
    const inMemory = inRegisters ? 0 : commutes ? 0b11 : inputs.length === 1 ? 0b1 : 0b10;
    const last = immediate === undefined ? [] : [immediate];
    const encode: Encode = (out, result, a, b) => {
      const to = vec(result, resultBits);
      if (inputs.length === 1) out.emit(mnemonic, to, vec(a, sourceBits), ...last);
      else if (typeof a === "number") out.emit(mnemonic, to, vec(a, bits), vec(b, sourceBits), ...last);
      else out.emit(mnemonic, to, vec(b, bits), a, ...last);
    };
    const name = `${mnemonic} ${immediate} ${sourceBits}`;
    return this.pure(name, VECTOR, resultBits, { inputs, inMemory, encode }, options.speculative);
  }

  shift(mnemonic: Mnemonic, bits: Width, value: Virtual, immediate: number): Virtual {
    return this.vector(mnemonic, bits, [value], { immediate, inRegisters: true });
  }

  /** Into the first lane. */
  toVector(value: Virtual): Virtual {
    const encode: Encode = (out, result, a) => out.emit("vmovd", vec(result, 128), r32(a));
    const moved =
      this.#twins.get(value) ??
      this.pure("vmovd", VECTOR, 128, { inputs: [value], inMemory: 1, encode }, true);
    return this.#pair(value, moved);
  }

  /** From the first lane. */
  toGeneral(value: Virtual): Virtual {
    const encode: Encode = (out, result, a) =>
      typeof a === "number"
        ? out.emit("vmovd", r32(result), vec(a, 128))
        : out.emit("mov", r32(result), r32(a));
    return this.#pair(value, this.#twins.get(value) ?? this.general("vmovd from", [value], 1, encode));
  }

  /** Only the original is sure to be visible wherever its copy is. */
  #pair(original: Virtual, copy: Virtual): Virtual {
    if (copy.id > original.id) this.#twins.set(copy, original);
    return copy;
  }
}
