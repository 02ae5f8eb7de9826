// A deferred failure surfaces far from its call, so it must say which operation it came from.

import { KernelError } from "@samebit/kernel";
import { DeviceError } from "@samebit/plugin-api";
import { messageOf, SamebitError } from "../errors.js";
import type { Unit } from "./task.js";

const MAX_NAMED = 8;
const MAX_UNREPORTED = 1024;

/** Where a device cannot say which launch failed, `suspects` are all those of the submission. */
export function blame(suspects: readonly Unit[], cause: unknown): Error {
  const names = [...new Set(suspects.map(({ policy }) => policy.kernel))];
  const listed = names.slice(0, MAX_NAMED).join(", ") + (names.length > MAX_NAMED ? ", …" : "");
  const message = `${names.length > 1 ? `One of ${listed}` : listed} failed: ${messageOf(cause)}`;
  const error =
    cause instanceof SamebitError || cause instanceof KernelError
      ? new SamebitError(cause instanceof SamebitError ? cause.code : "unsupported", message, { cause })
      : new DeviceError(cause instanceof DeviceError ? cause.code : "driver", message, { cause });
  const frames = suspects[0]?.stack?.split("\n").filter((line) => /:\d+:\d+/.test(line));
  if (frames) error.stack = [`${error.name}: ${message}`, ...frames].join("\n");
  return error;
}

function isLoss(failure: Error): boolean {
  return failure instanceof DeviceError && (failure.code === "device-lost" || failure.code === "timeout");
}

/** Keeps a failure from going unnoticed, even where nobody reads the tensors that it spoiled. */
export class Failures {
  readonly #unreported = new Set<Error>();
  /** The program has been told that the device is gone, which explains every later failure of that kind. */
  #lossReported = false;
  readonly #watchers = new Set<{ failure: Error | undefined }>();

  add(failure: Error): void {
    if (this.#unreported.size < MAX_UNREPORTED) this.#unreported.add(failure);
    for (const watcher of this.#watchers) watcher.failure ??= failure;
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
