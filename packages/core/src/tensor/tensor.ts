// What programs hold: tensors, and the runtime that they live on. Each type names the other, so they share a file.

import { denseView, elementCount, type View } from "@samebit/generators";
import { elementBytes } from "@samebit/kernel/ir";
import type { PolicyControls } from "@samebit/policy";
import type { DeviceInfo } from "../devices/opening.js";
import { invalid, SamebitError } from "../errors.js";
import type { Engine, RuntimeStatistics } from "../execute/engine.js";
import type { StorageView } from "../execute/recording.js";
import { copyPrimitive } from "../graph/copy.js";
import { formatShape, isContiguous, sizeBytesOf } from "../graph/layout.js";
import { Claim } from "../memory/claim.js";
import {
  canonicalise,
  decode,
  type DataOf,
  type DType,
  type DTypeOf,
  type TypedData,
} from "../memory/host-data.js";
import { Storage } from "../memory/storage.js";
import { activeTracer, NO_READING, refuseWhileTracing } from "./tracer.js";

/** One device, with its policy, memory and queue. */
export interface Runtime extends AsyncDisposable {
  readonly device: DeviceInfo;
  readonly policy: PolicyControls;
  /** @internal */
  readonly engine: Engine;
  /** @internal None while only types are inferred. */
  readonly engineIfAny: Engine | undefined;

  /**
   * Copies flat, row-major data to the device. The shape is 1-D when left out. With a `dtype`, numbers are
   * rounded once to a float type, and must fit an integer type; a `Uint16Array` is the bits of f16 or bf16.
   */
  tensor<A extends Exclude<TypedData, Uint16Array>>(data: A, shape?: readonly number[]): Tensor<DTypeOf<A>>;
  tensor<T extends DType>(
    data: TypedData | readonly number[] | readonly boolean[],
    shape: readonly number[] | undefined,
    options: { readonly dtype: T },
  ): Tensor<T>;
  /** Runs `body`, which may be async, and disposes the tensors made in it, except those that it returns or keeps. */
  scope<T>(body: () => T): T;
  /** Resolves at once, unless the device has fallen far behind. A loop that uploads and never reads should await it. */
  ready(): Promise<void>;
  /** Waits for all queued work. It rejects with the first failure that the program had not been told of at the call. */
  finish(): Promise<void>;
  /** Counts since the runtime opened. Held work is issued by `finish` or a read. */
  statistics(): RuntimeStatistics;
  /**
   * Lets queued work and reads finish, and frees the device. The first call then rejects with any failure that the
   * program has not been told of.
   */
  close(): Promise<void>;
}

/** What is known of a tensor without a device. */
export interface TensorType {
  readonly dtype: DType;
  readonly shape: readonly number[];
}

/** Values on a device. Operations return one at once, and never consume their arguments. */
export class Tensor<T extends DType = DType> {
  readonly dtype: T;
  readonly shape: readonly number[];

  readonly #runtime: Runtime;
  readonly #memory: StorageView;
  readonly #claim: Claim;
  readonly #isTraced: boolean;

  /** @internal `sources` are the tensors that it is computed from. */
  constructor(runtime: Runtime, storage: Storage, view: View, sources: readonly Tensor[]) {
    this.dtype = view.type as T;
    this.shape = Object.freeze(view.shape);
    this.#runtime = runtime;
    // An empty slice may start past the end of its storage.
    this.#memory = {
      storage,
      view: view.shape.includes(0) ? { ...view, strides: view.strides.map(() => 0), offset: 0 } : view,
    };
    const engine = runtime.engineIfAny;
    const tracer = engine && activeTracer();
    this.#claim = new Claim(this, storage, engine?.claims);
    this.#claim.moveTo(engine?.scopes.current(sources));
    this.#isTraced = tracer !== undefined;
    tracer?.made.add(this);
  }

  get runtime(): Runtime {
    return this.#runtime;
  }

  /** The number of elements. */
  get size(): number {
    return elementCount(this.shape);
  }

  get disposed(): boolean {
    return this.#claim.isReleased;
  }

  /** @internal */
  get claim(): Claim {
    return this.#claim;
  }

  /** @internal */
  get memory(): StorageView {
    return this.#memory;
  }

  /** @internal */
  get view(): View {
    return this.#memory.view;
  }

  /** @internal */
  checkLive(operation: string): void {
    this.#runtime.engineIfAny?.checkOpen(operation);
    if (!this.disposed) return;
    const fate =
      this.#isTraced && !activeTracer()?.made.has(this)
        ? "exists only inside the compiled function that made it; return it from there"
        : "was disposed";
    throw new SamebitError(
      "disposed",
      `${operation}: the ${this.dtype} ${formatShape(this.shape)} tensor ${fate}`,
    );
  }

  /* eslint-disable @typescript-eslint/unbound-method -- A method is named only to mark where a stack trace starts. */

  /** The values in row-major order, as they stand after every earlier call. */
  read(): Promise<DataOf<T>> {
    refuseWhileTracing("read", NO_READING, this.read);
    return this.#readBytes().then((bytes) => decode(this.dtype, bytes) as DataOf<T>);
  }

  /** The values as stored: little-endian and row-major, with f16 and bf16 as their bits. */
  readBytes(): Promise<Uint8Array<ArrayBuffer>> {
    refuseWhileTracing("readBytes", NO_READING, this.readBytes);
    return this.#readBytes();
  }

  /** A copy on another runtime's device, with the same bits. */
  to(runtime: Runtime): Promise<Tensor<T>> {
    refuseWhileTracing("to", NO_READING, this.to);
    return this.#copyTo(runtime);
  }

  /** Takes it out of its scope, so that it lives until it is disposed or forgotten. */
  keep(): this {
    this.#claim.moveTo(undefined);
    this.#claim.isKept = true;
    return this;
  }

  /** Gives up its memory once queued work and its other views are done with it. A second call does nothing. */
  dispose(): void {
    if (!this.#isTraced && !this.disposed)
      refuseWhileTracing("dispose", "a tensor from outside cannot be disposed", this.dispose);
    this.#claim.release();
  }

  /* eslint-enable @typescript-eslint/unbound-method */

  [Symbol.dispose](): void {
    this.dispose();
  }

  /** @internal A dense copy that the runtime makes for itself, under the name of the operation that needs it. */
  denseCopy(operation: string): Tensor<T> {
    const { engine } = this.runtime;
    const view = denseView(this.dtype, this.shape);
    engine.checkTensor(operation, this.dtype, sizeBytesOf(view));
    const copy = new Tensor<T>(this.#runtime, new Storage(sizeBytesOf(view)), view, []);
    engine.queue.add({
      primitive: copyPrimitive,
      attributes: {},
      inputs: [this.#memory],
      outputs: [copy.#memory],
      makesOutputs: true,
      effect: "writes",
      words: [],
      call: { policy: engine.policy.snapshot(operation), origin: undefined, isTraced: false },
    });
    return copy;
  }

  async #readBytes(): Promise<Uint8Array<ArrayBuffer>> {
    this.checkLive("read");
    const sizeBytes = sizeBytesOf(this.view);
    const padded = new Uint8Array(Math.ceil(sizeBytes / 4) * 4);
    const isReadable = isContiguous(this.view) && (this.view.offset * elementBytes[this.dtype]) % 4 === 0;
    const copy = isReadable ? undefined : this.denseCopy("read");
    const { storage, view } = (copy ?? this).#memory;
    const done = this.runtime.engine.queue.read(storage, view.offset * elementBytes[this.dtype], padded);
    copy?.dispose();
    await done;
    const bytes = padded.subarray(0, sizeBytes);
    canonicalise(this.dtype, bytes);
    return bytes;
  }

  async #copyTo(runtime: Runtime): Promise<Tensor<T>> {
    if (!isRuntime(runtime)) throw invalid("to", "expected a runtime; make one with createRuntime");
    const { engine } = runtime;
    engine.checkTensor("to", this.dtype, sizeBytesOf(this.view));
    const bytes = await this.#readBytes();
    if (!engine.isClosed) await engine.queue.ready();
    engine.checkOpen("to");
    return new Tensor(runtime, engine.upload(bytes), denseView(this.dtype, this.shape), []);
  }
}

export const isTensor = (value: unknown): value is Tensor => value instanceof Tensor;

export const isRuntime = (value: unknown): value is Runtime =>
  typeof value === "object" && value !== null && "engine" in value && "policy" in value;
