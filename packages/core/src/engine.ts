// The inside of a runtime, which tensors and operations share.

import type { Target } from "@samebit/generators";
import type { Subnormals } from "@samebit/lowering";
import { DeviceError } from "@samebit/plugin-api";
import type { Policy } from "@samebit/policy";
import type { ElementType } from "@samebit/kernel";
import type { OpenDevice } from "./devices/opening.js";
import { wrapDevice, type Observer } from "./diagnostics/observer.js";
import { createObservers } from "./diagnostics/observers.js";
import { SamebitError } from "./errors.js";
import type { Host } from "./host.js";
import { Pool } from "./memory/pool.js";
import { Scopes } from "./memory/scope.js";
import { Storage } from "./memory/storage.js";
import { Queue } from "./queue/queue.js";
import type { Runtime } from "./runtime.js";
import { TuningTable } from "./tuning/table.js";

/** A tensor's claim on its storage, kept apart from the tensor so that it outlives garbage collection. */
export interface Claim {
  storage: Storage | undefined;
}

export class Engine {
  readonly runtime: Runtime;
  readonly host: Host;
  readonly open: OpenDevice;
  readonly policy: Policy;
  readonly observers: readonly Observer[];
  /** The device, with what the program asked of its subnormals. */
  readonly target: Target;
  readonly pool: Pool;
  readonly queue: Queue;
  readonly tuning: TuningTable;
  readonly scopes = new Scopes();
  readonly forgotten = new FinalizationRegistry<Claim>((claim) => this.release(claim));
  closed = false;
  readonly #warned = new Set<string>();

  constructor(runtime: Runtime, host: Host, open: OpenDevice, policy: Policy, subnormals: Subnormals) {
    this.runtime = runtime;
    this.host = host;
    this.observers = createObservers(host);
    const device = this.observers.reduce(
      (inner, observer) => wrapDevice(inner, open.id, observer),
      open.device,
    );
    this.open = { ...open, device };
    this.target = { ...open.target, subnormals };
    this.policy = policy;
    this.pool = new Pool(device, open.target.capabilities);
    this.queue = new Queue(this, open.device);
    this.tuning = new TuningTable(host, this.target);
  }

  warnOnce(message: string): void {
    if (!this.#warned.has(message)) this.host.log("warn", `${this.open.id}: ${message}`);
    this.#warned.add(message);
  }

  checkOpen(operation: string): void {
    if (this.closed) throw new SamebitError("closed", `${operation}: the runtime is closed`);
  }

  checkType(operation: string, type: ElementType): void {
    if (type !== "f64" || this.target.capabilities.f64) return;
    throw new SamebitError(
      "unsupported",
      `${operation}: ${this.open.id} has no f64; use another device, or convert to f32 first`,
    );
  }

  /** Memory for a result. It is taken from the device only when the result is computed. */
  reserve(operation: string, sizeBytes: number): Storage {
    const { maxBufferBytes } = this.target.capabilities.limits;
    if (sizeBytes <= maxBufferBytes) return new Storage(sizeBytes);
    const problem = `${sizeBytes} bytes do not fit one buffer of ${this.open.id}, which holds ${maxBufferBytes}`;
    throw new DeviceError("out-of-memory", `${operation}: ${problem}`);
  }

  upload(operation: string, bytes: Uint8Array): Storage {
    const { device } = this.open;
    const storage = this.reserve(operation, bytes.length);
    const buffer = this.#acquireNow(bytes.length);
    try {
      const whole = bytes.length - (bytes.length % 4);
      if (whole > 0) device.write(buffer, 0, bytes.subarray(0, whole));
      if (whole < bytes.length)
        device.write(
          buffer,
          whole,
          Uint8Array.from({ length: 4 }, (_, at) => bytes[whole + at] ?? 0),
        );
    } catch (error) {
      this.pool.release(buffer);
      throw error;
    }
    storage.buffer = buffer;
    return storage;
  }

  release(claim: Claim): void {
    if (!claim.storage || this.closed) return;
    claim.storage.release(this.pool);
    claim.storage = undefined;
    this.pool.trim();
  }

  /** Held work keeps disposed tensors alive, so it is issued before memory is given up as exhausted. */
  #acquireNow(sizeBytes: number): NonNullable<Storage["buffer"]> {
    return this.pool.acquire(sizeBytes, () => this.queue.flush());
  }
}
