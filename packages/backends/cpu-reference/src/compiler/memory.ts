// Loads, stores and atomics. Addresses are unsigned 32-bit numbers, so they reach all 4 GiB.

import { elementBytes, type AtomicOperation, type Instruction, type KernelArray } from "@samebit/kernel/ir";
import {
  block,
  br,
  brIf,
  i32,
  lane,
  load,
  loop,
  memoryLane,
  op,
  shuffle,
  store,
  v128,
} from "../wasm/index.js";
import type { Code } from "../wasm/index.js";
import { combinations } from "./operations.js";
import { lanesPerPart, partTypes, shapes, times, type Registers } from "./registers.js";

/** An array or an element starts at `base + offsetBytes`. */
export interface Place {
  readonly base: Code;
  readonly offsetBytes: number;
}

export type Access = Instruction<"load" | "store" | "atomic">;

const scalarAccesses = {
  f64: ["f64.load", "f64.store"],
  f32: ["f32.load", "f32.store"],
  i32: ["i32.load", "i32.store"],
  u32: ["i32.load", "i32.store"],
  f16: ["i32.load16_u", "i32.store16"],
  bf16: ["i32.load16_u", "i32.store16"],
  i8: ["i32.load8_u", "i32.store8"],
  u8: ["i32.load8_u", "i32.store8"],
  bool: ["i32.load8_u", "i32.store8"],
} as const;

/** From the place of an array to that of the element accessed. */
export function addressOf(
  { array, index }: Access,
  { base, offsetBytes }: Place,
  registers: Registers,
): Place {
  const shift = Math.log2(elementBytes[array.element]);
  const distance = shift ? op("i32.shl", registers.part(index), i32(shift)) : registers.part(index);
  return { base: op("i32.add", base, distance), offsetBytes };
}

/** The bytes of memory that one part of a vector covers. No access touches a byte beyond them. */
function partBytes({ element }: KernelArray, lanes: number): number {
  return elementBytes[element] * Math.min(lanes, lanesPerPart(element === "f64" ? "f64" : "u32"));
}

function loadPart(address: Code, offsetBytes: number, sizeBytes: number, laneBytes: number): Code {
  if (sizeBytes === 16) return load("v128.load", address, offsetBytes);
  if (sizeBytes === 8)
    return load(laneBytes === 2 ? "v128.load16x4_u" : "v128.load64_zero", address, offsetBytes);
  const packed =
    sizeBytes === 4
      ? load("v128.load32_zero", address, offsetBytes)
      : memoryLane("v128.load16_lane", 0, address, v128("i32x4", 0), offsetBytes);
  return op("i32x4.extend_low_i16x8_u", laneBytes === 1 ? op("i16x8.extend_low_i8x16_u", packed) : packed);
}

function storePart(
  address: Code,
  part: Code,
  offsetBytes: number,
  sizeBytes: number,
  laneBytes: number,
): Code {
  if (sizeBytes === 16) return store("v128.store", address, part, offsetBytes);
  const lowEnds = times(16 / laneBytes, (at) => ((at % 4) * 4) / laneBytes);
  const bits = sizeBytes === 8 ? 64 : sizeBytes === 4 ? 32 : 16;
  const packed = laneBytes === 4 ? part : shuffle(part, part, lowEnds);
  return memoryLane(`v128.store${bits}_lane`, 0, address, packed, offsetBytes);
}

/** Loads a scalar into every lane, where its element is as wide as a lane. */
export function compileBroadcast(access: Instruction<"load">, place: Place, registers: Registers): Code {
  const sizeBytes = elementBytes[access.array.element];
  if (sizeBytes < 4) return compileLoad(access, place, registers);
  const spread = load(
    sizeBytes === 8 ? "v128.load64_splat" : "v128.load32_splat",
    place.base,
    place.offsetBytes,
  );
  return registers.assignWide(access.result, [spread], (wide) => [
    lane(`${shapes[access.result.type.scalar]}.extract_lane`, 0, wide),
  ]);
}

export function compileLoad(access: Instruction<"load">, place: Place, registers: Registers): Code {
  const { array, result } = access;
  const address = place.base;
  const sizeBytes = partBytes(array, result.type.lanes);
  const parts = partTypes(result.type).map((type, part) =>
    type === "v128"
      ? loadPart(address, place.offsetBytes + part * sizeBytes, sizeBytes, elementBytes[array.element])
      : load(scalarAccesses[array.element][0], address, place.offsetBytes),
  );
  return registers.assign(result, parts);
}

export function compileStore(access: Instruction<"store">, place: Place, registers: Registers): Code {
  const { array, value } = access;
  const address = place.base;
  const sizeBytes = partBytes(array, value.type.lanes);
  return registers
    .parts(value)
    .map((part, at) =>
      value.type.lanes > 1
        ? storePart(address, part, place.offsetBytes + at * sizeBytes, sizeBytes, elementBytes[array.element])
        : store(scalarAccesses[array.element][1], address, part, place.offsetBytes),
    );
}

function combine(operation: AtomicOperation, type: "i32" | "u32", earlier: Code, value: Code): Code {
  if (operation === "exchange") return value;
  return combinations[operation].scalar(
    { operand: type, result: type, fusedMultiplyAdd: false },
    earlier,
    value,
    [],
  );
}

/** `contended` says that other threads can reach the array. A workgroup's invocations share one thread. */
export function compileAtomic(
  access: Instruction<"atomic">,
  place: Place,
  registers: Registers,
  contended: boolean,
): Code {
  const { operation, result } = access;
  const { offsetBytes } = place;
  const [address, value] = [place.base, registers.part(access.value)];
  if (contended && operation !== "min" && operation !== "max") {
    const name = operation === "exchange" ? "xchg" : operation;
    return registers.assign(result, [store(`i32.atomic.rmw.${name}`, address, value, offsetBytes)]);
  }
  const read = registers.assign(result, [
    load(contended ? "i32.atomic.load" : "i32.load", address, offsetBytes),
  ]);
  const earlier = registers.part(result);
  const later = combine(operation, result.type.scalar === "i32" ? "i32" : "u32", earlier, value);
  if (!contended) return [read, store("i32.store", address, later, offsetBytes)];
  const found = store("i32.atomic.rmw.cmpxchg", address, [earlier, later], offsetBytes);
  return block((done) =>
    loop((again) => [
      read,
      brIf(done, op("i32.eq", earlier, later)),
      brIf(done, op("i32.eq", earlier, found)),
      br(again),
    ]),
  );
}
