// Collects instructions, labels and data into position-independent code.

import { encode, MAX_INSTRUCTION_BYTES } from "./encode.js";
import { formatInstruction, type Instruction } from "./format.js";
import type { Form } from "./forms.js";
import { holdsImmediate, matchingForms } from "./match.js";
import type { Label, Masking, Operand } from "./operands.js";
import type { Mnemonic } from "./table.js";

/** The no-ops of 8 bytes down to 1 that Intel and AMD recommend. */
const NOPS = [
  [0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
  [0x0f, 0x1f, 0x80, 0x00, 0x00, 0x00, 0x00],
  [0x66, 0x0f, 0x1f, 0x44, 0x00, 0x00],
  [0x0f, 0x1f, 0x44, 0x00, 0x00],
  [0x0f, 0x1f, 0x40, 0x00],
  [0x0f, 0x1f, 0x00],
  [0x66, 0x90],
  [0x90],
];

const SHORT_JUMP_BYTES = 2;

/** A field at `at` that is to hold the label's offset plus `addend`. */
interface Fixup {
  readonly label: Label;
  readonly at: number;
  readonly bits: number;
  readonly addend: number;
}

/** A line of the listing: an instruction, a label, an alignment, or a range of the code that holds data. */
type Line =
  Instruction | Label | { readonly alignBytes: number } | { readonly start: number; readonly end: number };

export class Assembler {
  readonly #evex: boolean;
  readonly #offsets = new Map<Label, number>();
  readonly #fixups: Fixup[] = [];
  readonly #lines: Line[] = [];
  #code = new Uint8Array(1024);
  #size = 0;

  /** With `evex: false`, an instruction of AVX-512 is an error. */
  constructor({ evex = true }: { readonly evex?: boolean } = {}) {
    this.#evex = evex;
  }

  /** Appends an instruction, whose operands are in Intel's order. */
  emit(mnemonic: Mnemonic, ...operands: readonly Operand[]): void {
    this.#append(mnemonic, operands, undefined);
  }

  emitMasked(mnemonic: Mnemonic, masking: Masking, ...operands: readonly Operand[]): void {
    this.#append(mnemonic, operands, masking);
  }

  bind(label: Label): void {
    if (this.#offsets.has(label)) throw new Error("A label is bound twice.");
    this.#offsets.set(label, this.#size);
    this.#lines.push(label);
  }

  /** Pads with no-ops, to a multiple of `alignBytes`. */
  align(alignBytes: number): void {
    const end = Math.ceil(this.#size / alignBytes) * alignBytes;
    for (const nop of NOPS) while (this.#size + nop.length <= end) this.#write(nop);
    this.#lines.push({ alignBytes });
  }

  data(bytes: Uint8Array): void {
    this.#lines.push({ start: this.#size, end: this.#size + bytes.length });
    this.#write(bytes);
  }

  offsetOf(label: Label): number {
    const offset = this.#offsets.get(label);
    if (offset === undefined) throw new Error("A label is used but not bound.");
    return offset;
  }

  finish(): Uint8Array {
    const code = this.#code.slice(0, this.#size);
    const view = new DataView(code.buffer);
    for (const { label, at, bits, addend } of this.#fixups) {
      if (bits === 8) view.setInt8(at, this.offsetOf(label) + addend);
      else view.setInt32(at, this.offsetOf(label) + addend, true);
    }
    return code;
  }

  /** The code in Intel's syntax. A label is named for its offset, in hexadecimal. */
  listing(): string {
    const nameOf = (label: Label): string => `L${this.offsetOf(label).toString(16)}`;
    const lines = this.#lines.map((line) => {
      if ("mnemonic" in line) return `  ${formatInstruction(line, nameOf)}`;
      if ("alignBytes" in line) return `  .balign ${line.alignBytes}`;
      if ("start" in line) return `  .byte ${this.#code.subarray(line.start, line.end).join(", ")}`;
      return `${nameOf(line)}:`;
    });
    return lines.join("\n");
  }

  #append(mnemonic: Mnemonic, operands: readonly Operand[], masking: Masking | undefined): void {
    const forms = matchingForms(mnemonic, operands, masking);
    let form = forms[0];
    for (let next = 1; form !== undefined && form.immediateBits > 0 && !this.#fits(form, operands); next++) {
      form = forms[next];
    }
    if (form === undefined || (form.needsAvx512 && !this.#evex)) {
      const text = formatInstruction({ mnemonic, operands, masking, memoryBits: 0 }, () => "label");
      throw new Error(`Cannot encode "${text}"${form === undefined ? "" : " without AVX-512"}.`);
    }

    this.#reserve(MAX_INSTRUCTION_BYTES);
    const end = encode(this.#code, this.#size, form, operands, masking);
    this.#size = end;
    this.#lines.push({ mnemonic, operands, masking, memoryBits: form.memoryBits });

    // Distances count from the instruction's end. Only an immediate can follow an address.
    for (const operand of operands) {
      if (typeof operand === "number") continue;
      if (operand.kind === "label") {
        this.#fixups.push({
          label: operand,
          at: end - form.immediateBits / 8,
          bits: form.immediateBits,
          addend: -end,
        });
      } else if (operand.kind === "memory" && typeof operand.base !== "number") {
        const at = end - 4 - (form.fields.endsWith("S") ? 1 : form.immediateBits / 8);
        this.#fixups.push({ label: operand.base, at, bits: 32, addend: operand.displacement - end });
      }
    }
  }

  /** Whether the form has room for the last operand. A label that is not bound yet may be far away. */
  #fits(form: Form, operands: readonly Operand[]): boolean {
    const last = operands[operands.length - 1] as Label | number;
    if (typeof last === "number") return holdsImmediate(form, last);
    const offset = this.#offsets.get(last) ?? Infinity;
    return form.immediateBits === 32 || holdsImmediate(form, offset - this.#size - SHORT_JUMP_BYTES);
  }

  #write(bytes: ArrayLike<number>): void {
    this.#reserve(bytes.length);
    this.#code.set(bytes, this.#size);
    this.#size += bytes.length;
  }

  #reserve(sizeBytes: number): void {
    if (this.#size + sizeBytes <= this.#code.length) return;
    const larger = new Uint8Array(2 * (this.#size + sizeBytes));
    larger.set(this.#code);
    this.#code = larger;
  }
}
