// Encodes allocated code. Moves never change the flags, and nothing uses the stack: values that leave their
// registers have slots in the scratch memory, so a kernel of any size is safe on any thread.

import type { Allocation, Edge } from "../compiler/allocate.js";
import { GENERAL, MASK, VECTOR, type Bank, type Join } from "../compiler/code.js";
import type { Location, Move, Registers } from "../compiler/joins.js";
import { gpr, Label, memory, RAX, RBP, RSI, RSP, vector } from "./assembler/index.js";
import { ASIDE, kreg, r32, r64, vec, type Output, type Encode, type Place, type Width } from "./output.js";
import type { VectorSet } from "./select/vector-set.js";

const BANK_SIZE = 32;
const LOOP_ALIGNMENT_BYTES = 16;

/** k0 cannot mask an instruction. */
export function registersOf({ registers, maskBank }: VectorSet): Registers {
  const bank = (which: Bank, count: number): number[] =>
    Array.from({ length: count }, (_, number) => which * BANK_SIZE + number);
  return {
    [GENERAL]: bank(GENERAL, 16).filter((number) => ![RAX, RSP, RBP].includes(number)),
    [VECTOR]: bank(VECTOR, registers),
    [MASK]: maskBank === MASK ? bank(MASK, 8).slice(1) : [],
  };
}

function copy(out: Output, bank: Bank, bits: Width, to: Place, from: Place): void {
  if (typeof to !== "number" && typeof from !== "number") {
    if (bank === VECTOR) out.emit("vmovups", ASIDE, vector(0, out.widest));
    copy(out, bank === MASK ? GENERAL : bank, bits, 0, from);
    copy(out, bank === MASK ? GENERAL : bank, bits, to, 0);
    if (bank === VECTOR) out.emit("vmovups", vector(0, out.widest), ASIDE);
  } else if (bank === GENERAL) out.emit("mov", r64(to), r64(from));
  else if (bank === MASK) out.emit("kmovw", kreg(to), kreg(from));
  else out.emit("vmovups", vec(to, bits), vec(from, bits));
}

/** Slots start at `startBytes` of the scratch memory. Gives where they end. */
export function write(out: Output, { steps, slots }: Allocation<Encode>, startBytes: number): number {
  const sizes = { [VECTOR]: out.widest / 8, [GENERAL]: 8, [MASK]: 8 };
  const generalStart = startBytes + slots[VECTOR] * sizes[VECTOR];
  const starts = { [VECTOR]: startBytes, [GENERAL]: generalStart, [MASK]: generalStart + slots[GENERAL] * 8 };
  const labels = new Map<Join, Label>();

  function labelOf(join: Join): Label {
    const label = labels.get(join) ?? new Label();
    labels.set(join, label);
    return label;
  }

  function placeOf(location: Location): Place {
    if (typeof location === "number") return location % BANK_SIZE;
    const { slot, value } = location;
    if (slot < 0 && value.constant) return out.constant(value.constant);
    return memory(RBP, starts[value.bank] + slot * sizes[value.bank]);
  }

  function move({ value: { value }, to, from }: Move): void {
    const constant = typeof from !== "number" && from.slot < 0 ? from.value.constant : undefined;
    if (constant && typeof to === "number" && value.bank === GENERAL)
      out.emit("mov", r32(to), new DataView(constant.buffer).getUint32(0, true));
    else if (constant && typeof to === "number" && constant.every((byte) => byte === 0))
      out.emit("vxorps", ...[0, 0, 0].map(() => vector(to % BANK_SIZE, 128)));
    else copy(out, value.bank, value.bits as Width, placeOf(to), placeOf(from));
  }

  function follow({ moves, to }: Edge, fallsThrough = false): void {
    moves.forEach(move);
    if (!fallsThrough) out.emit("jmp", labelOf(to));
  }

  out.emit("mov", gpr(RBP, 64), gpr(RSI, 64));
  steps.forEach((step, at) => {
    if (step.kind === "move") {
      if (step.value.spilled) move(step);
    } else if (step.kind === "join") {
      if (step.follows === "loop") out.align(LOOP_ALIGNMENT_BYTES);
      out.bind(labelOf(step));
    } else if (step.kind === "branch" && !step.encode) follow(step.edge, steps[at + 1] === step.edge.to);
    else {
      if (step.kind === "branch") {
        const { edge } = step;
        out.target = edge.moves.length > 0 ? out.rarely(() => follow(edge)) : labelOf(edge.to);
      }
      const inputs = step.inputs.map(placeOf) as [Place, Place, Place, Place];
      step.encode?.(out, step.kind === "branch" ? -1 : step.result % BANK_SIZE, ...inputs);
    }
  });
  return starts[MASK] + slots[MASK] * sizes[MASK];
}
