import { copyProgram } from "@samebit/generators";
import type { Engine } from "../engine.js";
import type { Operand } from "../queue/task.js";

/** The operands have the same type and shape, and different storage. */
export function queueCopy(engine: Engine, operation: string, from: Operand, to: Operand): void {
  const work = { kind: "element" as const, program: copyProgram(from.view.type) };
  engine.queue.add({
    policy: engine.policy.snapshot(operation),
    work,
    inputs: [from],
    outputs: [to],
    words: [],
  });
}
