// Loads, stores and atomics. No access touches a byte beyond its lanes.

import { elementBytes, type Instruction, type ValueType } from "@samebit/kernel/ir";
import { GENERAL, VECTOR, type Virtual } from "../../compiler/code.js";
import { gpr, Label, RAX, type Gpr, type Memory, type Mnemonic } from "../assembler/index.js";
import { r32, vec, type Encode, type Output, type Width } from "../output.js";
import { displaced, operandAt, registersIn, type Address } from "./address.js";
import { fromPacked, packedParts } from "./conversions.js";
import { times, widthOf } from "./machine.js";
import { inGeneralRegister, type Selected, type Selection } from "./values.js";
import type { MaskedPart } from "./vector-set.js";

const MOVES: Readonly<Record<number, Mnemonic>> = { 4: "vmovss", 8: "vmovsd" };

function reading(
  s: Selection,
  address: Address,
  bits: Width | undefined,
  emit: (out: Output, result: number, from: Memory) => void,
): Virtual {
  const encode: Encode = (out, result, first, second) => emit(out, result, operandAt(address, first, second));
  return s.ordered(bits ? VECTOR : GENERAL, bits ?? 64, {
    inputs: registersIn(address),
    inMemory: 0,
    encode,
  });
}

function writing(
  s: Selection,
  address: Address,
  value: Virtual,
  emit: (out: Output, to: Memory, value: number) => void,
): void {
  const encode: Encode = (out, _, stored, first, second) =>
    emit(out, operandAt(address, first, second), stored as number);
  s.effect({ inputs: [value, ...registersIn(address)], inMemory: 0, encode });
}

function loadInteger(s: Selection, address: Address, sizeBytes: number): Virtual {
  const bits = (sizeBytes * 8) as Gpr["bits"];
  return reading(s, address, undefined, (out, result, from) =>
    out.emit(bits === 32 ? "mov" : "movzx", r32(result), { ...from, bits }),
  );
}

function loadBytes(s: Selection, address: Address, sizeBytes: number): Virtual {
  if (sizeBytes < 4) return s.toVector(loadInteger(s, address, sizeBytes));
  const bits = widthOf(sizeBytes / 4);
  return reading(s, address, bits, (out, result, from) =>
    out.emit(MOVES[sizeBytes] ?? "vmovups", vec(result, bits), from),
  );
}

function storeInteger(s: Selection, address: Address, value: Virtual, sizeBytes: number): void {
  writing(s, address, value, (out, to, from) =>
    out.emit("mov", to, gpr(from, (sizeBytes * 8) as Gpr["bits"])),
  );
}

function storeBytes(s: Selection, address: Address, value: Virtual, sizeBytes: number): void {
  if (sizeBytes < 4) {
    storeInteger(s, address, s.toGeneral(value), sizeBytes);
    return;
  }
  writing(s, address, value, (out, to, from) =>
    out.emit(MOVES[sizeBytes] ?? "vmovups", to, vec(from, widthOf(sizeBytes / 4))),
  );
}

function maskedPart(
  s: Selection,
  type: ValueType,
  address: Address,
  count: Selected,
  part: number,
): MaskedPart {
  const { lanes } = s.layoutOf(type);
  const laneBytes = type.scalar === "f64" ? 8 : 4;
  return { address, count: s.scalarOf(count), total: type.lanes, first: part * lanes, lanes, laneBytes };
}

/** `spreadLanes` is the widest vector that the kernel fills with this scalar. Memory is read once, whatever its uses. */
export function selectLoad(
  s: Selection,
  { array, result: { type } }: Instruction<"load">,
  address: Address,
  count: Selected | undefined,
  spreadLanes: ValueType["lanes"] | undefined,
): Selected {
  const laneBytes = elementBytes[array.element];
  if (spreadLanes && laneBytes >= 4) {
    const { bits } = s.layoutOf({ ...type, lanes: spreadLanes });
    const mnemonic = laneBytes === 4 ? "vbroadcastss" : bits === 128 ? "vmovddup" : "vbroadcastsd";
    const spread = reading(s, address, bits, (out, result, from) =>
      out.emit(mnemonic, vec(result, bits), from),
    );
    return { ...s.fromVectors(type, [spread]), spread };
  }
  if (inGeneralRegister(type)) return { type, parts: [loadInteger(s, address, laneBytes)] };
  const layout = s.layoutOf(type);
  const sizeBytes = layout.lanes * laneBytes;
  const parts = times(layout.count, (part) => {
    const from = displaced(address, part * sizeBytes);
    return count
      ? s.set.loadMasked(s, maskedPart(s, type, from, count, part))
      : loadBytes(s, from, sizeBytes);
  });
  return laneBytes === 1 || laneBytes === 2 ? fromPacked(s, type, parts, laneBytes) : { type, parts };
}

export function selectStore(
  s: Selection,
  { array }: Instruction<"store">,
  address: Address,
  value: Selected,
  count: Selected | undefined,
): void {
  const laneBytes = elementBytes[array.element];
  if (inGeneralRegister(value.type)) {
    storeInteger(s, address, s.scalarOf(value), laneBytes);
    return;
  }
  const sizeBytes = s.layoutOf(value.type).lanes * laneBytes;
  const parts = laneBytes === 1 || laneBytes === 2 ? packedParts(s, value, laneBytes) : s.vectorsOf(value);
  for (const [part, stored] of parts.entries()) {
    const to = displaced(address, part * sizeBytes);
    if (count) s.set.storeMasked(s, maskedPart(s, value.type, to, count, part), stored);
    else storeBytes(s, to, stored, sizeBytes);
  }
}

/** Into the second cache: what is asked for is further ahead than the first could hold. It never faults. */
export function selectPrefetch(s: Selection, address: Address): void {
  const encode: Encode = (out, _, first, second) => out.emit("prefetcht1", operandAt(address, first, second));
  s.effect({ inputs: registersIn(address), inMemory: 0, encode });
}

export function selectAtomic(
  s: Selection,
  { operation, result: { type } }: Instruction<"atomic">,
  address: Address,
  value: Selected,
): Selected {
  const replaces =
    type.scalar === "i32" ? ({ min: "g", max: "l" } as const) : ({ min: "a", max: "b" } as const);
  const encode: Encode = (out, result, operand, first, second) => {
    const [cell, work, earlier] = [r32(operandAt(address, first, second)), r32(result), r32(RAX)];
    if (operation === "add" || operation === "exchange") {
      out.emit("mov", work, r32(operand));
      out.emit(operation === "add" ? "lock xadd" : "xchg", cell, work);
      return;
    }
    const again = new Label();
    out.emit("mov", earlier, cell);
    out.bind(again);
    out.emit("mov", work, earlier);
    if (operation === "min" || operation === "max") {
      out.emit("cmp", work, r32(operand));
      out.emit(`cmov${replaces[operation]}`, work, r32(operand));
    } else out.emit(operation, work, r32(operand));
    out.emit("lock cmpxchg", cell, work);
    out.emit("jne", again);
    out.emit("mov", work, earlier);
  };
  const inputs = [s.scalarOf(value), ...registersIn(address)];
  return { type, parts: [s.ordered(GENERAL, 64, { inputs, inMemory: 1, early: true, encode }, true)] };
}
