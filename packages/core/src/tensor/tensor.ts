import { elementBytes } from "@samebit/kernel/ir";
import { denseView, elementCount, type View } from "@samebit/generators";
import type { Claim, Engine } from "../engine.js";
import { invalid, SamebitError } from "../errors.js";
import { moveToScope, type Scope } from "../memory/scope.js";
import type { Storage } from "../memory/storage.js";
import type { Operand } from "../queue/task.js";
import type { Runtime } from "../runtime.js";
import { queueCopy } from "./copy.js";
import { canonicalise, decode, type DataOf, type DType } from "./host-data.js";
import { formatShape, isContiguous } from "./layout.js";

/** Values on a device. Operations return one at once, and never consume their arguments. */
export class Tensor<T extends DType = DType> {
  readonly dtype: T;
  readonly shape: readonly number[];
  /** @internal */
  scope: Scope | undefined;

  readonly #engine: Engine;
  readonly #operand: Operand;
  readonly #claim: Claim;
  #disposed = false;

  /** @internal `sources` are the tensors that it is computed from. */
  constructor(engine: Engine, storage: Storage, view: View, sources: readonly Tensor[]) {
    this.dtype = view.type as T;
    this.shape = Object.freeze(view.shape);
    this.#engine = engine;
    // An empty slice may start past the end of its storage.
    this.#operand = {
      storage,
      view: view.shape.includes(0) ? { ...view, strides: view.strides.map(() => 0), offset: 0 } : view,
    };
    this.#claim = { storage: storage.retain() };
    engine.forgotten.register(this, this.#claim, this);
    moveToScope(this, engine.scopes.current(sources));
  }

  get runtime(): Runtime {
    return this.#engine.runtime;
  }

  /** The number of elements. */
  get size(): number {
    return elementCount(this.shape);
  }

  get disposed(): boolean {
    return this.#disposed;
  }

  /** @internal */
  get engine(): Engine {
    return this.#engine;
  }

  /** @internal */
  get view(): View {
    return this.#operand.view;
  }

  /** @internal Its memory, for an operation that is about to use it. */
  use(operation: string): Operand {
    this.#engine.checkOpen(operation);
    if (!this.#disposed) return this.#operand;
    throw new SamebitError(
      "disposed",
      `${operation}: the ${this.dtype} ${formatShape(this.shape)} tensor was disposed`,
    );
  }

  /** The values in row-major order, as they stand after every earlier call. */
  async read(): Promise<DataOf<T>> {
    return decode(this.dtype, await this.readBytes()) as DataOf<T>;
  }

  /** The values as stored: little-endian and row-major, with f16 and bf16 as their bits. */
  async readBytes(): Promise<Uint8Array<ArrayBuffer>> {
    const sizeBytes = this.size * elementBytes[this.dtype];
    let source = this.use("read");
    if (!isContiguous(source.view) || (source.view.offset * elementBytes[this.dtype]) % 4 !== 0) {
      const dense = {
        storage: this.#engine.reserve("read", sizeBytes),
        view: denseView(this.dtype, this.shape),
      };
      // Retained across the call, which may issue the copy at once.
      dense.storage.retain();
      queueCopy(this.#engine, "read", source, dense);
      source = dense;
    } else source.storage.retain();
    const padded = new Uint8Array(Math.ceil(sizeBytes / 4) * 4);
    const done = this.#engine.queue.read(
      source.storage,
      source.view.offset * elementBytes[this.dtype],
      padded,
    );
    source.storage.release(this.#engine.pool);
    await done;
    const bytes = padded.subarray(0, sizeBytes);
    canonicalise(this.dtype, bytes);
    return bytes;
  }

  /** A copy on another runtime's device, with the same bits. */
  async to(runtime: Runtime): Promise<Tensor<T>> {
    if (!(runtime as Partial<Runtime> | undefined)?.engine)
      throw invalid("to", "expected a runtime; make one with createRuntime");
    runtime.engine.checkType("to", this.dtype);
    const bytes = await this.readBytes();
    runtime.engine.checkOpen("to");
    return new Tensor(
      runtime.engine,
      runtime.engine.upload("to", bytes),
      denseView(this.dtype, this.shape),
      [],
    );
  }

  /** Takes it out of its scope, so that it lives until it is disposed or forgotten. */
  keep(): this {
    moveToScope(this, undefined);
    return this;
  }

  /** Gives up its memory once queued work and its other views are done with it. A second call does nothing. */
  dispose(): void {
    this.#disposed = true;
    moveToScope(this, undefined);
    // Finalisers run only between tasks, so a loop that awaits nothing but promises would keep every claim.
    this.#engine.forgotten.unregister(this);
    this.#engine.release(this.#claim);
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}
