// Expands the table's rows into forms: one for each prefix and operand size that a row stands for.

import { TABLE, type Mnemonic } from "./table.js";

export interface Form {
  readonly scheme: "legacy" | "VEX" | "EVEX";
  /** For each operand, what it may be: "r32", "ymm", "k", "memory", "immediate" or "label". */
  readonly operands: readonly (readonly string[])[];
  /** For each operand, the table's letter for the field that holds it. */
  readonly fields: string;
  readonly prefix: number | undefined;
  /** The bytes between the prefix and the opcode's last byte. */
  readonly escapes: readonly number[];
  readonly opcode: number;
  /** ModRM.reg, where no operand is in it. */
  readonly extension: number;
  readonly w: number;
  /** 0, 1 or 2, for 128, 256 or 512 bits. */
  readonly length: number;
  readonly maskable: boolean;
  /** True for EVEX, and for the instructions on mask registers, which have VEX. */
  readonly needsAvx512: boolean;
  /** The size of the memory operand, which is also EVEX's unit for 8-bit displacements. Zero if none is accessed. */
  readonly memoryBits: number;
  /** The size of the immediate, or of the distance to a label. */
  readonly immediateBits: number;
  /** The size that the immediate is sign-extended to. */
  readonly extendedBits: number;
}

const PREFIXES = [0x66, 0xf0, 0xf2, 0xf3];

export function vectorName(bits: number): string {
  return bits <= 128 ? "xmm" : bits === 256 ? "ymm" : "zmm";
}

/** A row's operands, where `r` or `v` has the given size. */
function sizeOperands(
  patterns: readonly (readonly string[])[],
  bits: number,
): Pick<Form, "operands" | "memoryBits" | "immediateBits" | "extendedBits"> {
  let memoryBits = 0;
  let immediateBits = 0;
  let extendedBits = 0;
  const size = (pattern: string): string => {
    const [stem, digits] = pattern.split(/(\d+)/);
    const own = digits ? Number(digits) : bits;
    switch (stem) {
      case "r":
        return `r${own}`;
      case "v":
      case "h":
        return vectorName(stem === "v" ? bits : bits / 2);
      case "m":
      case "mh":
      case "mq":
        memoryBits = stem === "m" ? own : stem === "mh" ? bits / 2 : bits / 4;
        return "memory";
      case "address":
        return "memory";
      case "i":
      case "s":
      case "rel":
        immediateBits = own;
        extendedBits = stem === "i" ? own : stem === "s" ? bits : 64;
        return stem === "rel" ? "label" : "immediate";
      default:
        return pattern;
    }
  };
  const operands = patterns.map((alternatives) => alternatives.map(size));
  return { operands, memoryBits, immediateBits, extendedBits };
}

function expand(row: string): Form[] {
  const [operands = [], fields = [], encoding = []] = row
    .split("|")
    .map((part): string[] => part.match(/\S+/g) ?? []);
  const patterns = operands.map((operand) => operand.split("/"));
  const hasGprSize = patterns.flat().includes("r") || (patterns.flat().includes("m") && !row.includes("VEX"));
  const bytes = encoding.filter((word) => /^[0-9A-F]{2}$/.test(word)).map((word) => parseInt(word, 16));
  const opcode = Number(bytes.pop());
  const prefix = bytes.find((byte) => PREFIXES.includes(byte));
  const escapes = bytes.filter((byte) => byte !== prefix);
  const extension = Number(encoding.find((word) => word.startsWith("/"))?.slice(1) ?? 0);
  const listed = [0, 1, 2].filter((length) => encoding.includes(`L${length}`));
  const lengths = listed.length > 0 ? listed : patterns.flat().includes("v") ? [0, 1, 2] : [0];
  const schemes = row.includes("VEX") ? encoding.filter((word) => word.includes("VEX")) : ["legacy"];

  return schemes.flatMap((word) => {
    const scheme = word.split(".")[0] as Form["scheme"];
    const sizes = hasGprSize ? [32, 64] : lengths.map((length) => 128 << length);
    return sizes
      .filter((bits) => bits < 512 || scheme === "EVEX")
      .map((bits) => ({
        scheme,
        fields: fields.join(""),
        prefix,
        escapes,
        opcode,
        extension,
        w: Number(bits === 64 || word.endsWith(".W1") || encoding.includes("W1")),
        length: bits >> 8,
        maskable: scheme === "EVEX" && !encoding.includes("nomask"),
        needsAvx512: scheme === "EVEX" || patterns.flat().includes("k"),
        ...sizeOperands(patterns, bits),
      }));
  });
}

const expanded = new Map<Mnemonic, readonly Form[]>();

/** A mnemonic's forms, in order of preference. */
export function formsOf(mnemonic: Mnemonic): readonly Form[] {
  let forms = expanded.get(mnemonic);
  if (forms === undefined) expanded.set(mnemonic, (forms = TABLE[mnemonic].flatMap(expand)));
  return forms;
}
