// A deferred failure surfaces far from its call, so it must say which operation it came from.

import { KernelError } from "@samebit/kernel";
import { DeviceError } from "@samebit/plugin-api";
import { messageOf, SamebitError } from "../errors.js";
import type { CallSite, Graph } from "../graph/graph.js";
import type { ScheduleItem } from "../schedule/item.js";
import { framesOf, lineOf } from "../stack.js";

const MAX_NAMED = 8;
const MAX_UNREPORTED = 1024;

export interface Suspect {
  readonly graph: Graph;
  readonly item: ScheduleItem;
}

const callsOf = ({ graph, item }: Suspect): CallSite[] =>
  item.nodes.flatMap((at) => graph.nodes[at]?.call ?? []);

function listed(names: readonly string[]): string {
  const distinct = [...new Set(names)];
  return distinct.slice(0, MAX_NAMED).join(", ") + (distinct.length > MAX_NAMED ? ", …" : "");
}

/** Where a device cannot say which launch failed, `suspects` are all those of the submission. */
export function blame(suspects: readonly Suspect[], cause: unknown): Error {
  const names = suspects.map(({ item }) => item.policy.kernel);
  const calls = suspects.flatMap(callsOf);
  const lines = calls.flatMap(({ origin, isTraced }) => (isTraced && origin ? (lineOf(origin) ?? []) : []));
  const traced = lines.length > 0 ? ` (traced at ${listed(lines)})` : "";
  const message = `${new Set(names).size > 1 ? "One of " : ""}${listed(names)} failed: ${messageOf(cause)}${traced}`;
  const error =
    cause instanceof SamebitError || cause instanceof KernelError
      ? new SamebitError(cause instanceof SamebitError ? cause.code : "unsupported", message, { cause })
      : new DeviceError(cause instanceof DeviceError ? cause.code : "driver", message, { cause });
  const origin = calls[0]?.origin;
  if (origin) error.stack = [`${error.name}: ${message}`, ...framesOf(origin)].join("\n");
  return error;
}

function isLoss(failure: Error): boolean {
  return failure instanceof DeviceError && (failure.code === "device-lost" || failure.code === "timeout");
}

/** Keeps a failure from going unnoticed, even where nobody reads the tensors that it spoiled. */
export class Failures {
  readonly #unreported = new Set<Error>();
  readonly #seen = new WeakSet<Error>();
  /** The program has been told that the device is gone, which explains every later failure of that kind. */
  #lossReported = false;
  readonly #watchers = new Set<{ failure: Error | undefined }>();

  add(failure: Error): void {
    if (this.#seen.has(failure)) return;
    this.#seen.add(failure);
    if (this.#unreported.size < MAX_UNREPORTED) this.#unreported.add(failure);
    for (const watcher of this.#watchers) watcher.failure ??= failure;
  }

  /** It has been handed to the work that it spoils, which will report it. */
  withdraw(failure: Error): void {
    this.#unreported.delete(failure);
  }

  /** Notes that the program is being told of it. */
  reported(failure: Error): Error {
    this.#unreported.delete(failure);
    this.#lossReported ||= isLoss(failure);
    return failure;
  }

  /** The earliest failure that would be news to the program. */
  firstUnreported(): Error | undefined {
    return [...this.#unreported].find((failure) => !(this.#lossReported && isLoss(failure)));
  }

  /** Gives a function that ends the watch, with the first failure that is unreported now or comes since. It stands for the rest. */
  watch(): () => Error | undefined {
    const [failure] = this.#unreported;
    const watcher = { failure };
    this.#watchers.add(watcher);
    return () => {
      this.#watchers.delete(watcher);
      this.#unreported.clear();
      return watcher.failure && this.reported(watcher.failure);
    };
  }
}
