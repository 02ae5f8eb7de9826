// Running the ring's records. Between these pieces of code, rbx holds the control block's address.
//
// A kernel takes its parameters in rdi, its scratch in rsi, and x, endX, y and z in edx, ecx, r8d and r9d. It may
// clobber every register but rsp, so all else lives in the frame.

import type { RuntimeImports } from "../../architecture.js";
import { CONTROL, LINE_BYTES, RECORD, RING_LINES } from "../../layout.js";
import {
  Label,
  memory,
  R8,
  R9,
  R10,
  R12,
  RAX,
  RBX,
  RCX,
  RDI,
  RDX,
  RSI,
  type Memory,
} from "../assembler/index.js";
import { d, dword, q, qword, type Routine } from "./routine.js";

/** Round to nearest, keep subnormals, and mask every exception. */
const DEFAULT_MXCSR = 0x1f80;

export class RecordRunner {
  /** Locals, which the routine sets: the control block's address, the thread's index, and the record's position. */
  readonly control: Memory;
  readonly index: Memory;
  readonly position: Memory;
  readonly #routine: Routine;
  readonly #imports: RuntimeImports;
  readonly #record: Memory;
  readonly #scratch: Memory;
  readonly #remaining: Memory;
  readonly #y: Memory;
  readonly #z: Memory;

  constructor(routine: Routine, imports: RuntimeImports) {
    this.#routine = routine;
    this.#imports = imports;
    this.control = routine.local();
    this.index = routine.local();
    this.position = routine.local();
    this.#record = routine.local();
    this.#scratch = routine.local();
    this.#remaining = routine.local();
    this.#y = routine.local();
    this.#z = routine.local();
  }

  setFloatingPointMode(): void {
    const word = { ...this.#routine.local(), bits: 32 } as const;
    this.#routine.emit("mov", word, DEFAULT_MXCSR);
    this.#routine.emit("vldmxcsr", word);
  }

  /** Makes the record at `position` the current one, and leaves its address in rdi. */
  seek(): void {
    const r = this.#routine;
    r.emit("mov", q(RDI), this.position);
    r.emit("and", d(RDI), RING_LINES - 1);
    r.emit("shl", d(RDI), Math.log2(LINE_BYTES));
    r.emit("lea", q(RDI), memory(RBX, CONTROL.ring, { index: RDI }));
    r.emit("mov", this.#record, q(RDI));
  }

  /** Puts the current record's address in rdi. */
  load(): void {
    this.#routine.emit("mov", q(RDI), this.#record);
  }

  /** Moves `position` past the current record. */
  advance(): void {
    this.load();
    this.#routine.emit("mov", d(RAX), dword(RDI, RECORD.lines));
    this.#routine.emit("add", this.position, q(RAX));
  }

  /** A record's time is the clock at its end, less the clock at its start. */
  stamp(moment: "start" | "end"): void {
    const r = this.#routine;
    const untimed = new Label();
    this.load();
    r.emit("mov", q(R12), qword(RDI, RECORD.time));
    r.emit("test", q(R12), q(R12));
    r.emit("je", untimed);
    r.call(this.#imports.clock);
    r.emit(moment === "start" ? "sub" : "add", qword(R12), q(RAX));
    r.bind(untimed);
  }

  /** Runs all the current record's workgroups. */
  runWhole(): void {
    this.load();
    this.#routine.emit("mov", q(RAX), qword(RDI, RECORD.firstWorkgroup));
    this.#routine.emit("mov", q(RCX), qword(RDI, RECORD.endWorkgroup));
    this.runWorkgroups();
  }

  /** Runs the workgroups from rax to before rcx, a row in each call of the kernel. */
  runWorkgroups(): void {
    const r = this.#routine;
    const [row, finished] = [new Label(), new Label()];
    r.emit("sub", q(RCX), q(RAX));
    r.emit("mov", this.#remaining, q(RCX));
    r.emit("mov", q(RSI), this.index);
    r.emit("imul", q(RSI), qword(RBX, CONTROL.scratchStride));
    r.emit("add", q(RSI), qword(RBX, CONTROL.scratch));
    r.emit("mov", this.#scratch, q(RSI));
    this.load();
    this.#splitWorkgroup(row);

    r.bind(row);
    r.emit("mov", this.#y, q(R8));
    r.emit("mov", this.#z, q(R9));
    r.emit("mov", d(RCX), dword(RDI, RECORD.gridX));
    r.emit("sub", q(RCX), q(RDX));
    r.emit("cmp", q(RCX), this.#remaining);
    r.emit("cmova", q(RCX), this.#remaining);
    r.emit("sub", this.#remaining, q(RCX));
    r.emit("add", d(RCX), d(RDX));
    r.emit("mov", q(RAX), qword(RDI, RECORD.code));
    r.emit("add", q(RDI), RECORD.parameters);
    r.emit("call", q(RAX));

    r.emit("cmp", this.#remaining, 0);
    r.emit("je", finished);
    r.emit("mov", q(RSI), this.#scratch);
    r.emit("cmp", dword(RSI), 0);
    r.emit("jne", finished);
    this.load();
    r.emit("xor", d(RDX), d(RDX));
    r.emit("mov", q(R8), this.#y);
    r.emit("mov", q(R9), this.#z);
    r.emit("inc", d(R8));
    r.emit("cmp", d(R8), dword(RDI, RECORD.gridY));
    r.emit("jb", row);
    r.emit("xor", d(R8), d(R8));
    r.emit("inc", d(R9));
    r.emit("jmp", row);

    r.bind(finished);
    r.emit("vzeroupper");
    r.emit("mov", q(RBX), this.control);
  }

  /** From a workgroup's number in rax to its x, y and z in rdx, r8 and r9. In the first row it jumps, with no division. */
  #splitWorkgroup(firstRow: Label): void {
    const r = this.#routine;
    r.emit("mov", q(RDX), q(RAX));
    r.emit("xor", d(R8), d(R8));
    r.emit("xor", d(R9), d(R9));
    r.emit("mov", d(RCX), dword(RDI, RECORD.gridX));
    r.emit("cmp", q(RAX), q(RCX));
    r.emit("jb", firstRow);
    r.emit("xor", d(RDX), d(RDX));
    r.emit("div", q(RCX));
    r.emit("mov", q(R10), q(RDX));
    r.emit("xor", d(RDX), d(RDX));
    r.emit("mov", d(RCX), dword(RDI, RECORD.gridY));
    r.emit("div", q(RCX));
    r.emit("mov", q(R8), q(RDX));
    r.emit("mov", q(R9), q(RAX));
    r.emit("mov", q(RDX), q(R10));
  }
}

/** `run(control, start, end)`. It gives the caller's floating-point mode and flags back. */
export function emitRun(r: Routine, imports: RuntimeImports): Label {
  const records = new RecordRunner(r, imports);
  const end = r.local();
  const callersMode = { ...r.local(), bits: 32 } as const;
  const finished = new Label();
  r.emit("mov", q(RBX), r.argument(0));
  r.emit("mov", records.control, q(RBX));
  r.emit("mov", records.position, r.argument(1));
  r.emit("mov", end, r.argument(2));
  r.emit("mov", records.index, 0);
  r.emit("vstmxcsr", callersMode);
  records.setFloatingPointMode();

  const next = r.bind();
  r.emit("mov", q(RAX), records.position);
  r.emit("cmp", q(RAX), end);
  r.emit("jae", finished);
  records.seek();
  records.stamp("start");
  records.runWhole();
  records.stamp("end");
  records.advance();
  r.emit("jmp", next);

  r.bind(finished);
  r.emit("vldmxcsr", callersMode);
  return r.end();
}
