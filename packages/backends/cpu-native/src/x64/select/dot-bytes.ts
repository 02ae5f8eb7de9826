// The dot product of each lane's four unsigned bytes with four signed ones.

import { VECTOR, type Virtual } from "../../compiler/code.js";
import type { Mnemonic } from "../assembler/index.js";
import { ASIDE, vec, type Encode, type Width } from "../output.js";
import type { Selection } from "./values.js";

function withVnni(s: Selection, mnemonic: Mnemonic, bits: Width, inputs: readonly Virtual[]): Virtual {
  const encode: Encode = (out, result, addend, unsigned, signed) => {
    const isFree = (register: number): boolean => register !== unsigned && register !== signed;
    const sumInto = (register: number): void => {
      if (register !== addend) out.emit("vmovups", vec(register, bits), vec(addend, bits));
      out.emit(mnemonic, vec(register, bits), vec(unsigned, bits), vec(signed, bits));
    };
    if (result === addend || isFree(result)) {
      sumInto(result);
      return;
    }
    // Only the addend can be overwritten, so where the result takes a factor's register, a third is borrowed.
    const borrowed = [0, 1].find(isFree) ?? 2;
    out.emit("vmovups", ASIDE, vec(borrowed, out.widest));
    sumInto(borrowed);
    out.emit("vmovups", vec(result, bits), vec(borrowed, bits));
    out.emit("vmovups", vec(borrowed, out.widest), ASIDE);
  };
  return s.pure(mnemonic, VECTOR, bits, { inputs, inMemory: 0b101, encode });
}

export function dotBytes(s: Selection, bits: Width, a: Virtual, b: Virtual, c: Virtual): Virtual {
  if (s.set.dotBytes) return withVnni(s, s.set.dotBytes, bits, [c, a, b]);
  // `vpmaddubsw` saturates, so the even bytes and the odd ones are widened to 16 bits apart.
  const run = (mnemonic: Mnemonic, x: Virtual, y: Virtual): Virtual =>
    s.vector(mnemonic, bits, [x, y], { commutes: true });
  const upper = (halves: Virtual): Virtual => s.shift("vpsraw", bits, halves, 8);
  const even = run(s.set.logic.and, a, s.lanes("u32", bits, [0x00ff00ff]));
  const partial = run("vpaddd", c, run("vpmaddwd", even, upper(s.shift("vpsllw", bits, b, 8))));
  return run("vpaddd", partial, run("vpmaddwd", s.shift("vpsrlw", bits, a, 8), upper(b)));
}
