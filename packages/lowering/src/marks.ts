// Marks that tell lowering which operations must keep subnormals on a device that flushes them.

import type { Emitter } from "@samebit/kernel/internal";

interface Emitting {
  readonly emitter: Emitter;
}

/** Gives the operations that `emit` makes this `keepSubnormals`. Without a mark, the runtime's option decides. */
export function markSubnormals<T>({ emitter }: Emitting, mark: boolean | undefined, emit: () => T): T {
  const before = emitter.keepSubnormals;
  emitter.keepSubnormals = mark;
  const result = emit();
  emitter.keepSubnormals = before;
  return result;
}

/** Spares the cost of keeping subnormals, for steps where a flushed one cannot change the result. */
export function mayFlush<T>(owner: Emitting, emit: () => T): T {
  return markSubnormals(owner, false, emit);
}
