// Putting threads to sleep, and waking them. Here too, rbx holds the control block's address.

import type { RuntimeImports } from "../../architecture.js";
import { CONTROL, THREAD } from "../../layout.js";
import { Label, memory, R12, R13, RAX, RBX, type Memory } from "../assembler/index.js";
import { d, dword, q, qword, type Routine } from "./routine.js";

/** The flag of the thread whose index is in r12. */
const asleep: Memory = memory(RBX, CONTROL.asleep, { index: R12, scale: 4, bits: 32 });

/** Calls a function with the semaphore of the thread whose index is in r12. */
function callWithSemaphore(r: Routine, address: number): void {
  r.emit("imul", q(RAX), q(R12), THREAD.sizeBytes);
  r.emit("lea", r.argument(0), memory(RBX, CONTROL.threads + THREAD.semaphore, { index: RAX }));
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

/** `stop(control)`. */
export function emitStop(r: Routine, imports: RuntimeImports): Label {
  const [post, finished] = [new Label(), new Label()];
  r.emit("mov", q(RBX), r.argument(0));
  r.emit("mov", qword(RBX, CONTROL.stopping), 1);
  r.emit("xor", d(R12), d(R12));
  const next = r.bind();
  r.emit("cmp", q(R12), qword(RBX, CONTROL.threadCount));
  r.emit("jae", finished);
  r.emit("cmp", qword(RBX, CONTROL.scratch), 0);
  r.emit("je", post);
  r.emit("mov", q(RAX), q(R12));
  r.emit("imul", q(RAX), qword(RBX, CONTROL.scratchStride));
  r.emit("add", q(RAX), qword(RBX, CONTROL.scratch));
  r.emit("mov", dword(RAX), 1);
  r.bind(post);
  callWithSemaphore(r, imports.postSemaphore);
  r.emit("inc", d(R12));
  r.emit("jmp", next);
  r.bind(finished);
  return r.end();
}
