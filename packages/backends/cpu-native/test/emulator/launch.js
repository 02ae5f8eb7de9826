// One launch of a compiled kernel in the emulator. It gets no more than its calling convention promises.

import * as x64 from "../../dist/x64/assembler/index.js";
import { Image, JUNK } from "./image.js";

const { Assembler, gpr, Label, mask, memory, vector, RAX, RCX, RDI, RDX, RSI, RSP, R8, R9 } = x64;

const UD2 = Uint8Array.of(0x0f, 0x0b);
const EXCEPTIONS = {
  0: "a division error",
  6: "an invalid instruction",
  13: "a protection fault",
  14: "a page fault",
};
const [INVALID_INSTRUCTION, PAGE_FAULT] = [6, 14];
const ROW_REGISTERS = [RDX, RCX, R8, R9];
const ROW_BYTES = 4 * ROW_REGISTERS.length;

const bytesOf = ({ buffer, byteOffset, byteLength }) => new Uint8Array(buffer, byteOffset, byteLength);

/** Each row of the grid, in two parts, so that x does not always start at zero. */
function listRows([width, height, depth]) {
  const middle = width >> 1;
  const words = [];
  for (let z = 0; z < depth; z++) {
    for (let y = 0; y < height; y++) {
      words.push(middle, width, y, z);
      if (middle > 0) words.push(0, middle, y, z);
    }
  }
  return bytesOf(Uint32Array.from(words));
}

/** Calls the kernel for each row, and ends with `ud2`. The stack holds the return address, and the next row's. */
function assembleCaller({ kernel, parameters, scratch, stack, rows, rowsBytes }) {
  const assembler = new Assembler();
  const [rax, rcx, top] = [gpr(RAX, 64), gpr(RCX, 64), new Label()];
  assembler.emit("mov", gpr(RSP, 64), stack + 16);
  assembler.emit("mov", rax, rows);
  assembler.bind(top);
  assembler.emit("push", rax);
  ROW_REGISTERS.forEach((number, at) => assembler.emit("mov", gpr(number, 32), memory(RAX, 4 * at)));
  for (let number = 0; number < 16; number++) {
    if (![RSP, ...ROW_REGISTERS].includes(number)) assembler.emit("mov", gpr(number, 64), -1);
  }
  for (let number = 0; number < 32; number++)
    assembler.emit("vpbroadcastd", vector(number, 512), gpr(RAX, 32));
  assembler.emit("mov", gpr(RAX, 32), 0x5a5a);
  for (let number = 0; number < 8; number++) assembler.emit("kmovw", mask(number), gpr(RAX, 32));
  assembler.emit("mov", gpr(RDI, 64), parameters);
  assembler.emit("mov", gpr(RSI, 64), scratch);
  assembler.emit("mov", rax, kernel);
  assembler.emit("call", rax);
  assembler.emit("pop", rax);
  assembler.emit("add", rax, ROW_BYTES);
  assembler.emit("mov", rcx, rows + rowsBytes);
  assembler.emit("cmp", rax, rcx);
  assembler.emit("jb", top);
  assembler.data(UD2);
  return assembler.finish();
}

/** `flush` says which end of each buffer lies against an unmapped page. */
export async function runLaunch(bochs, { pipeline: { kernel, compiled }, buffers, scalars, grid }, flush) {
  const image = new Image();
  const addresses = buffers.map(({ buffer, offsetBytes, sizeBytes }, binding) => {
    const bytes = buffer.bytes.subarray(offsetBytes, offsetBytes + sizeBytes);
    return image.add(`buffer ${binding}`, bytes, kernel.buffers[binding].writable ? "write" : "read", flush);
  });
  const parameters = Buffer.concat([BigUint64Array.from(addresses, BigInt), scalars].map(bytesOf));
  const scratch = new Uint8Array(Math.ceil(Math.max(4, compiled.scratchBytes) / 64) * 64).fill(JUNK, 4);
  const rows = listRows(grid);
  const caller = assembleCaller({
    kernel: image.add("the kernel", compiled.code, "execute"),
    parameters: image.add("the parameters", parameters, "read"),
    scratch: image.add("scratch", scratch, "write", flush),
    stack: image.add("the stack", new Uint8Array(16), "write"),
    rows: image.add("the rows", rows, "read"),
    rowsBytes: rows.length,
  });
  const entry = image.add("the caller", caller, "execute");

  const { vector, rip, faultAddress, memory } = await bochs.run(image.build(), entry);
  if (vector !== INVALID_INSTRUCTION || rip !== entry + caller.length) {
    const access = vector === PAGE_FAULT ? `, on ${image.describe(faultAddress)}` : "";
    throw new Error(`${EXCEPTIONS[vector] ?? `exception ${vector}`} near ${image.describe(rip)}${access}`);
  }
  image.readBack(memory);
}
