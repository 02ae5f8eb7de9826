// The life of a device's one queue: order, timeout, sticky failure and close. A backend need not use it.
//
// A command is a function that is called once all earlier commands are done. Where the host does the work,
// the function does it. Where a driver has a queue of its own, the backend gives the driver the work at once,
// and the function waits for it. While the queue is idle, a command runs within the call that adds it, and
// one that gives no promise costs no timer.

import { DeviceError } from "./device-error.js";

export interface DeviceQueueOptions {
  /** For messages: "Vulkan" gives "The Vulkan device is closed". */
  readonly name: string;
  /** The bound on one command, from when those before it are done. So a long queue does not pass it. */
  readonly timeoutMs?: number | undefined;
  /** Called once, when the queue fails. It must not throw. */
  readonly onFailure?: ((failure: DeviceError) => void) | undefined;
}

interface Command {
  readonly run: () => unknown;
  readonly resolve: (value: never) => void;
  readonly reject: (error: DeviceError) => void;
  next: Command | undefined;
}

/** The longest delay that a timer can hold. */
const MAX_TIMER_MS = 2 ** 31 - 1;
const GRACE_MS = 10;

const ignore = (): void => undefined;

/** Not `instanceof`, since a driver's promise may be of another realm. */
const isPromise = (value: unknown): value is PromiseLike<unknown> =>
  typeof (value as Partial<PromiseLike<unknown>> | undefined)?.then === "function";

const isFinal = ({ code }: DeviceError): boolean => code === "device-lost" || code === "timeout";

export class DeviceQueue {
  readonly #name: string;
  readonly #timeoutMs: number;
  readonly #onFailure: (failure: DeviceError) => void;
  readonly #tracked = new Set<Promise<unknown>>();
  /** The running command, which heads a linked list. */
  #first: Command | undefined;
  #last: Command | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #failure: DeviceError | undefined;
  #closing: Promise<void> | undefined;

  constructor({ name, timeoutMs = Infinity, onFailure = ignore }: DeviceQueueOptions) {
    this.#name = name;
    this.#timeoutMs = timeoutMs;
    this.#onFailure = onFailure;
  }

  /** Whether no command is running or waiting. */
  get idle(): boolean {
    return !this.#first;
  }

  /** Set once the queue takes no more work. A command that polls should then stop. */
  get failure(): DeviceError | undefined {
    return this.#failure;
  }

  /** Whether `close` has been called. */
  get closed(): boolean {
    return this.#closing !== undefined;
  }

  /** Throws `closed`, or the queue's failure. */
  assertUsable(): void {
    if (this.#closing) throw new DeviceError("closed", `The ${this.#name} device is closed`);
    if (this.#failure) throw this.#failure;
  }

  /**
   * Adds a command, and gives its result. If it throws `device-lost`, `timeout` or anything but a
   * `DeviceError`, the queue fails. Any other `DeviceError` fails this command alone.
   */
  add<T>(run: () => T | Promise<T>): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      this.assertUsable();
      this.#append({ run, resolve, reject, next: undefined });
    });
  }

  /** Adds a command that waits for work which has begun. It settles as soon as the work does, or the queue fails. */
  watch<T>(work: Promise<T>): Promise<T> {
    return Promise.race([this.add(() => work), work]);
  }

  /**
   * Adds a command that nobody waits for, such as a write. Later work may build on it, so any error in it
   * fails the queue.
   */
  post(run: () => unknown): void {
    this.assertUsable();
    const reject = (error: DeviceError): void => this.fail(this.#failure ?? this.#loss(error));
    this.#append({ run, resolve: ignore, reject, next: undefined });
  }

  /** Calls `action` once all earlier commands have finished or failed, even while closing. It must not throw. */
  after(action: () => void): void {
    if (this.#first) this.#append({ run: ignore, resolve: action, reject: () => action(), next: undefined });
    else action();
  }

  /**
   * Ends the running command with this result, and goes on to the next. It is for a backend that learns within
   * a call that the work is done, where the command's promise would need a turn of the event loop. That promise
   * is then ignored. A command must not call it.
   */
  complete(result: unknown): void {
    if (!this.#first) return;
    clearTimeout(this.#timer);
    this.#resolve(this.#first, result);
    this.#drain();
  }

  /** Makes `close` wait for work that runs beside the queue, such as a build. It has no bound on its time. */
  track<T>(work: Promise<T>): Promise<T> {
    const forget = (): void => void this.#tracked.delete(work);
    this.#tracked.add(work);
    work.then(forget, forget);
    return work;
  }

  /** Rejects the running command, those that wait, and all later ones. The first failure is the one kept. */
  fail(cause: unknown): void {
    if (this.#failure) return;
    const failure = (this.#failure = cause instanceof DeviceError ? cause : this.#loss(cause));
    clearTimeout(this.#timer);
    let command = this.#first;
    this.#first = this.#last = undefined;
    for (; command; command = command.next) command.reject(failure);
    this.#onFailure(failure);
  }

  /** Refuses new work, lets commands and tracked work finish or fail, and then calls `release`, once. */
  close(release: () => void | Promise<void> = ignore): Promise<void> {
    return (this.#closing ??= Promise.allSettled([
      new Promise<void>((resolve) => this.after(resolve)),
      ...this.#tracked,
    ]).then(() => release()));
  }

  #append(command: Command): void {
    const last = this.#last;
    this.#last = command;
    if (last) {
      last.next = command;
      return;
    }
    this.#first = command;
    this.#drain();
  }

  #drain(): void {
    for (let command = this.#first; command; command = this.#first) {
      let result: unknown;
      try {
        result = command.run();
      } catch (error) {
        this.#reject(command, error);
        continue;
      }
      if (isPromise(result)) {
        this.#await(command, result);
        return;
      }
      this.#resolve(command, result);
    }
  }

  #await(command: Command, result: PromiseLike<unknown>): void {
    if (!this.#failure && this.#timeoutMs / 2 <= MAX_TIMER_MS) {
      // In parts, so that a program which held the event loop past the bound still hears from the device.
      this.#expireAfter(this.#timeoutMs / 2, this.#timeoutMs / 2, GRACE_MS);
    }
    result.then(
      (value) => {
        if (this.#first !== command) return;
        clearTimeout(this.#timer);
        this.#resolve(command, value);
        this.#drain();
      },
      (error: unknown) => {
        if (this.#first !== command) return;
        clearTimeout(this.#timer);
        this.#reject(command, error);
        this.#drain();
      },
    );
  }

  #expireAfter(...[delayMs, ...laterMs]: number[]): void {
    if (delayMs === undefined) {
      const message = `The ${this.#name} device finished nothing in ${this.#timeoutMs} ms`;
      this.fail(new DeviceError("timeout", message));
    } else this.#timer = setTimeout(() => this.#expireAfter(...laterMs), delayMs);
  }

  #resolve(command: Command, value: unknown): void {
    // A failure has rejected it already.
    if (this.#failure) return;
    // It is removed afterwards, so that a command which `after`'s action adds does not start a second drain.
    command.resolve(value as never);
    this.#remove(command);
  }

  #reject(command: Command, error: unknown): void {
    if (this.#failure) return;
    if (error instanceof DeviceError && !isFinal(error)) {
      command.reject(error);
      this.#remove(command);
    } else this.fail(error);
  }

  #remove(command: Command): void {
    if (this.#first !== command) return;
    this.#first = command.next;
    if (!command.next) this.#last = undefined;
    // Its promise may still hold it, and must not hold all later commands with their data.
    command.next = undefined;
  }

  #loss(cause: unknown): DeviceError {
    const message = cause instanceof Error ? cause.message : String(cause);
    return new DeviceError("device-lost", `The ${this.#name} device failed: ${message}`, { cause });
  }
}
