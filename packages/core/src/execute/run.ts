// One run of a graph, and how failures pass through it. They pass from node to node, whatever was fused, so a
// schedule spoils no result that would be good without it.

import { elementBytes } from "@samebit/kernel/ir";
import type { Graph, Operand } from "../graph/graph.js";
import { isContiguous, sizeBytesOf } from "../graph/layout.js";
import type { Failure, Storage } from "../memory/storage.js";
import type { ScheduleItem } from "../schedule/item.js";

type Field = "failure" | "knownFailure";

/** What is still spoiled after a write of good values. A strided one counts only if it covers the buffer. */
function overwritten(failure: Failure, { view }: Operand, bufferBytes: number): Failure | undefined {
  const sizeBytes = sizeBytesOf(view);
  if (sizeBytes === bufferBytes) return undefined;
  if (!isContiguous(view)) return failure;
  const from = view.offset * elementBytes[view.type];
  const spoiled = failure.spoiled
    .flatMap(([start, end]) => [
      [start, Math.min(end, from)] as const,
      [Math.max(start, from + sizeBytes), end] as const,
    ])
    .filter(([start, end]) => start < end);
  return spoiled.length > 0 ? { ...failure, spoiled } : undefined;
}

export interface Outcome {
  /** By node. */
  readonly errors: readonly (Error | undefined)[];
  /** By buffer. */
  readonly failures: readonly (Failure | undefined)[];
  /** The run's own errors, at nodes whose inputs were good. */
  readonly causes: readonly Error[];
}

export class Run {
  readonly number: number;
  readonly graph: Graph;
  /** By allocation. A buffer that lives in scratch memory need have none of its own. */
  readonly memory: readonly (Storage | undefined)[];
  /** The kept workspaces that its items rely on. */
  readonly reused: [ScheduleItem, Storage][] = [];
  /** By node. */
  readonly #errors = new Map<number, Error>();

  constructor(number: number, graph: Graph, memory: readonly (Storage | undefined)[]) {
    this.number = number;
    this.graph = graph;
    this.memory = memory;
  }

  fail({ nodes }: ScheduleItem, error: Error): void {
    for (const node of nodes) if (!this.#errors.has(node)) this.#errors.set(node, error);
  }

  /** Follows the failures that the storages had, and the run's own, through the graph. */
  follow(field: Field): Outcome {
    const { nodes, buffers } = this.graph;
    const failures = buffers.map(({ isNew }, buffer) => (isNew ? undefined : this.memory[buffer]?.[field]));
    const causes: Error[] = [];
    const errors = nodes.map(({ inputs, outputs, effect }, at) => {
      if (effect === "views") return undefined;
      const inherited = inputs.map(({ buffer }) => failures[buffer]).find(Boolean)?.error;
      const error = inherited ?? this.#errors.get(at);
      if (error && !inherited) causes.push(error);
      for (const output of outputs) {
        const before = failures[output.buffer];
        // A replay's argument may be a view of a larger storage than the traced one.
        const sizeBytes = (this.memory[output.buffer] ?? buffers[output.buffer])?.sizeBytes ?? 0;
        if (error) failures[output.buffer] = { error: before?.error ?? error, spoiled: [[0, sizeBytes]] };
        else if (before && effect === "writes")
          failures[output.buffer] = overwritten(before, output, sizeBytes);
      }
      return error;
    });
    return { errors, failures, causes };
  }

  /** Leaves on the storages what the run makes of them. */
  mark(field: Field): Outcome {
    const outcome = this.follow(field);
    for (const [buffer, failure] of outcome.failures.entries()) {
      const storage = this.memory[buffer];
      if (!storage) continue;
      storage[field] = failure;
      // With no later write issued, this is also all that is known.
      if (storage.lastWriter === this.number) storage.knownFailure = failure;
    }
    return outcome;
  }
}
