// Putting threads to sleep, waking them and ending them. Here too, rbx holds the control block's address.

import type { RuntimeImports } from "../../architecture.js";
import { CONTROL, THREAD } from "../../layout.js";
import { Label, memory, R12, R13, RAX, RBX, type Memory } from "../assembler/index.js";
import { d, dword, q, qword, type Routine } from "./routine.js";

/** The flag of the thread whose index is in r12. */
const asleep: Memory = memory(RBX, CONTROL.asleep, { index: R12, scale: 4, bits: 32 });

/** Points the first argument at a field of the thread whose index is in r12. */
function passField(r: Routine, offsetBytes: number): void {
  r.emit("imul", q(RAX), q(R12), THREAD.sizeBytes);
  r.emit("lea", r.argument(0), memory(RBX, CONTROL.threads + offsetBytes, { index: RAX }));
}

function callWithSemaphore(r: Routine, address: number): void {
  passField(r, THREAD.semaphore);
  r.call(address);
}

/** Clears the flag, and jumps if it was clear already. */
function clearFlag(r: Routine, wasClear: Label): void {
  r.emit("xor", d(RAX), d(RAX));
  r.emit("xchg", asleep, d(RAX));
  r.emit("test", d(RAX), d(RAX));
  r.emit("je", wasClear);
}

/**
 * Wakes the sleepers among the first r13 threads. Each that joins a launch does this too, so waking many
 * takes a logarithmic time, and depends on no one thread.
 */
export function emitWake(r: Routine, imports: RuntimeImports): void {
  const skip = new Label();
  r.emit("xor", d(R12), d(R12));
  const next = r.bind();
  r.emit("cmp", asleep, 0);
  r.emit("je", skip);
  clearFlag(r, skip);
  callWithSemaphore(r, imports.postSemaphore);
  r.bind(skip);
  r.emit("inc", d(R12));
  r.emit("cmp", d(R12), d(R13));
  r.emit("jb", next);
}

/**
 * Sleeps until the thread is woken. `jumpIfWanted` looks for work once the flag is set, since work that was opened
 * before that wakes nobody.
 */
export function emitSleep(
  r: Routine,
  imports: RuntimeImports,
  index: Memory,
  jumpIfWanted: (target: Label) => void,
): void {
  const [wanted, wait, awake] = [new Label(), new Label(), new Label()];
  r.emit("mov", q(R12), index);
  r.emit("mov", d(RAX), 1);
  r.emit("xchg", asleep, d(RAX));
  jumpIfWanted(wanted);
  r.bind(wait);
  callWithSemaphore(r, imports.waitSemaphore);
  r.emit("jmp", awake);
  // If another thread has cleared the flag, its post must be taken.
  r.bind(wanted);
  clearFlag(r, wait);
  r.bind(awake);
}

/** The body finds the index in r12, and may jump to the label that it is given to go on to the next. */
function forEachThread(r: Routine, body: (skip: Label) => void): void {
  const [skip, finished] = [new Label(), new Label()];
  r.emit("xor", d(R12), d(R12));
  const next = r.bind();
  r.emit("cmp", q(R12), qword(RBX, CONTROL.threadCount));
  r.emit("jae", finished);
  body(skip);
  r.bind(skip);
  r.emit("inc", d(R12));
  r.emit("jmp", next);
  r.bind(finished);
}

/** `stop(control)`. */
export function emitStop(r: Routine, imports: RuntimeImports): Label {
  r.emit("mov", q(RBX), r.argument(0));
  r.emit("mov", qword(RBX, CONTROL.stopping), 1);
  forEachThread(r, (skip) => {
    callWithSemaphore(r, imports.postSemaphore);
    r.emit("cmp", qword(RBX, CONTROL.scratch), 0);
    r.emit("je", skip);
    r.emit("mov", q(RAX), q(R12));
    r.emit("imul", q(RAX), qword(RBX, CONTROL.scratchStride));
    r.emit("add", q(RAX), qword(RBX, CONTROL.scratch));
    r.emit("mov", dword(RAX), 1);
  });
  return r.end();
}

/** `join(control)`. Any thread may post any semaphore, so none is freed until all threads have ended. */
export function emitJoin(r: Routine, imports: RuntimeImports): Label {
  r.emit("mov", q(RBX), r.argument(0));
  forEachThread(r, (skip) => {
    passField(r, THREAD.handle);
    r.emit("cmp", qword(r.argument(0).number), 0);
    r.emit("je", skip);
    r.call(imports.joinThread);
  });
  forEachThread(r, () => callWithSemaphore(r, imports.destroySemaphore));
  return r.end();
}
