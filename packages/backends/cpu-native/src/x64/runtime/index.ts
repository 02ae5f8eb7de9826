// The runtime: the machine code that runs kernels on threads.

import type { RuntimeCode, RuntimeImports } from "../../architecture.js";
import { Assembler, Label, RCX, RDI, RSI } from "../assembler/index.js";
import { emitJumpToCall, emitRunCalls } from "./calls.js";
import { emitRun } from "./records.js";
import { q, qword, Routine, type Convention } from "./routine.js";
import { emitJoin, emitStop } from "./threads.js";
import { emitServe, emitSubmit } from "./serve.js";

function emitCopy(assembler: Assembler): Label {
  const entry = new Label();
  assembler.bind(entry);
  assembler.emit("mov", q(RSI), qword(RDI, 8));
  assembler.emit("mov", q(RCX), qword(RDI, 16));
  assembler.emit("mov", q(RDI), qword(RDI));
  assembler.emit("rep movsb");
  assembler.emit("ret");
  return entry;
}

export function runtimeCode(imports: RuntimeImports, convention: Convention): RuntimeCode {
  const assembler = new Assembler({ evex: false });
  const routine = (emit: (r: Routine, imports: RuntimeImports) => Label, usesVectors = false): number =>
    assembler.offsetOf(emit(new Routine(assembler, convention, { usesVectors }), imports));
  const entries = {
    serve: routine(emitServe, true),
    run: routine(emitRun, true),
    submit: routine(emitSubmit),
    stop: routine(emitStop),
    join: routine(emitJoin),
    runCalls: routine(emitRunCalls),
    jumpToCall: routine(emitJumpToCall),
    copy: assembler.offsetOf(emitCopy(assembler)),
  };
  return { code: assembler.finish(), entries };
}
