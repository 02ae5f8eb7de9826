// Finds the forms that can encode an instruction. The search runs once for each mnemonic and list of operand types.

import { formsOf, vectorName, type Form } from "./forms.js";
import { RSP, type Masking, type Memory, type Operand } from "./operands.js";
import type { Mnemonic } from "./table.js";

function isBelow(number: number, limit: number): boolean {
  return (number & (limit - 1)) === number;
}

function isEncodable({ base, index, displacement }: Memory): boolean {
  if ((displacement | 0) !== displacement) return false;
  if (typeof base !== "number") return index === undefined;
  return isBelow(base, 16) && (index === undefined || (isBelow(index, 16) && index !== RSP));
}

/** Five bits that hold all that `matches` reads of an operand, or NaN if no instruction can have it. */
function typeCode(operand: Operand): number {
  if (typeof operand === "number") return Number.isSafeInteger(operand) ? 1 : NaN;
  switch (operand.kind) {
    case "vector":
      return isBelow(operand.number, 32) ? 2 + (operand.bits >> 8) + 3 * (operand.number >> 4) : NaN;
    case "memory":
      return isEncodable(operand) ? 40 - Math.clz32((operand.bits ?? 4) >> 2) : NaN;
    case "gpr":
      return isBelow(operand.number, 16) ? 48 - Math.clz32(operand.bits >> 3) : NaN;
    case "mask":
      return isBelow(operand.number, 8) ? 21 : NaN;
    case "label":
      return 22;
  }
}

function matches(form: Form, types: readonly string[], operand: Operand): boolean {
  if (typeof operand === "number") return types.includes("immediate");
  switch (operand.kind) {
    case "vector":
      return types.includes(vectorName(operand.bits)) && (operand.number < 16 || form.scheme === "EVEX");
    case "memory":
      return types.includes("memory") && [0, operand.bits ?? form.memoryBits].includes(form.memoryBits);
    case "gpr":
      return types.includes(`r${operand.bits}`);
    case "mask":
      return types.includes("k");
    case "label":
      return types.includes("label");
  }
}

function search(
  mnemonic: Mnemonic,
  operands: readonly Operand[],
  masking: Masking | undefined,
): readonly Form[] {
  const kinds = operands.map((operand) => (typeof operand === "number" ? "immediate" : operand.kind));
  if (masking?.zeroing && kinds[0] !== "vector") return [];
  const forms = formsOf(mnemonic).filter(
    (form) =>
      (masking === undefined || form.maskable) &&
      form.operands.length === operands.length &&
      operands.every((operand, index) => matches(form, form.operands[index] ?? [], operand)),
  );
  const ambiguous =
    kinds.includes("memory") && forms.some((form) => form.memoryBits !== forms[0]?.memoryBits);
  return ambiguous ? [] : forms;
}

const found = new Map<Mnemonic, Map<number, readonly Form[]>>();

/** The forms that take these operands, in order of preference. Whether an immediate fits is left to the caller. */
export function matchingForms(
  mnemonic: Mnemonic,
  operands: readonly Operand[],
  masking: Masking | undefined,
): readonly Form[] {
  let key = 1;
  if (masking !== undefined)
    key = masking.mask !== 0 && isBelow(masking.mask, 8) ? 2 + Number(masking.zeroing) : NaN;
  for (const operand of operands) key = key * 32 + typeCode(operand);
  if (Number.isNaN(key)) return [];

  let byKey = found.get(mnemonic);
  if (byKey === undefined) found.set(mnemonic, (byKey = new Map<number, readonly Form[]>()));
  let forms = byKey.get(key);
  if (forms === undefined) byKey.set(key, (forms = search(mnemonic, operands, masking)));
  return forms;
}

/** Whether the form's immediate can stand for `value`, taken as a signed or an unsigned number of the extended size. */
export function holdsImmediate({ immediateBits, extendedBits }: Form, value: number): boolean {
  const half = 2 ** (immediateBits - 1);
  const modulus = 2 ** extendedBits;
  return (value >= -half && value < half) || (value >= modulus - half && value < modulus);
}
