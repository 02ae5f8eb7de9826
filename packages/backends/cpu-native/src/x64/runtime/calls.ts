// Making the C calls of a list.

import type { RuntimeImports } from "../../architecture.js";
import { CALL } from "../../layout.js";
import { R12, RAX, RBX, type Label, type Memory } from "../assembler/index.js";
import { q, qword, type Routine } from "./routine.js";

const callArguments = Array.from({ length: CALL.maxArguments }, (_, at) =>
  qword(RBX, CALL.arguments + 8 * at),
);

/** `runCalls(entry)`. A C function ignores the arguments that it does not take. */
export function emitRunCalls(r: Routine, imports: RuntimeImports): Label {
  r.emit("mov", q(RBX), r.argument(0));
  const next = r.bind();
  r.pass(callArguments);
  r.emit("call", qword(RBX, CALL.function));
  r.emit("mov", q(R12), qword(RBX, CALL.next));
  r.call(imports.free, q(RBX));
  r.emit("mov", q(RBX), q(R12));
  r.emit("test", q(RBX), q(RBX));
  r.emit("jne", next);
  return r.end();
}

/** `jumpToCall(entry)`. Both conventions pass all of an entry's arguments in registers. */
export function emitJumpToCall(r: Routine, imports: RuntimeImports): Label {
  r.emit("mov", q(RBX), r.argument(0));
  const keep = (field: Memory): Memory => {
    const local = r.local();
    r.emit("mov", q(RAX), field);
    r.emit("mov", local, q(RAX));
    return local;
  };
  const [target, values] = [keep(qword(RBX, CALL.function)), callArguments.map(keep)];
  r.call(imports.free, q(RBX));
  r.pass(values);
  r.emit("mov", q(RAX), target);
  r.leave();
  r.emit("jmp", q(RAX));
  return r.entry;
}
