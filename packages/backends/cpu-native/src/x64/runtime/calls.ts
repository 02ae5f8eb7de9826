// Making the C calls of a list.

import type { RuntimeImports } from "../../architecture.js";
import { CALL } from "../../layout.js";
import { R12, RAX, RBX, type Label } from "../assembler/index.js";
import { q, qword, type Routine } from "./routine.js";

/** `runCalls(entry)`. A C function ignores the arguments that it does not take. */
export function emitRunCalls(r: Routine, imports: RuntimeImports): Label {
  r.emit("mov", q(RBX), r.argument(0));
  const next = r.bind();
  r.pass(Array.from({ length: CALL.maxArguments }, (_, at) => qword(RBX, CALL.arguments + 8 * at)));
  r.emit("call", qword(RBX, CALL.function));
  r.emit("mov", q(R12), qword(RBX, CALL.next));
  r.call(imports.freeEntry, q(RBX));
  r.emit("mov", q(RBX), q(R12));
  r.emit("test", q(RBX), q(RBX));
  r.emit("jne", next);
  return r.end();
}

/** `jumpToCall(entry)`, for a call of up to three arguments. */
export function emitJumpToCall(r: Routine, imports: RuntimeImports): Label {
  const [target, values] = [r.local(), [r.local(), r.local(), r.local()]];
  r.emit("mov", q(RBX), r.argument(0));
  for (const [at, local] of [target, ...values].entries()) {
    r.emit("mov", q(RAX), qword(RBX, at === 0 ? CALL.function : CALL.arguments + 8 * (at - 1)));
    r.emit("mov", local, q(RAX));
  }
  r.call(imports.freeEntry, q(RBX));
  r.pass(values);
  r.emit("mov", q(RAX), target);
  r.leave();
  r.emit("jmp", q(RAX));
  return r.entry;
}
