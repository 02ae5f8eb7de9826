import { elementBytes } from "@samebit/kernel/ir";
import { denseView, elementCount } from "@samebit/generators";
import type { Arithmetic, Subnormals } from "@samebit/lowering";
import type { Plugin } from "@samebit/plugin-api";
import type { PolicyControls } from "@samebit/policy";
import { checkBackends, type DeviceDescription } from "./devices/discovery.js";
import type { OpenDevice } from "./devices/opening.js";
import { selectDevice } from "./devices/selection.js";
import { reportMemory } from "./diagnostics/memory-report.js";
import { Engine } from "./engine.js";
import { invalid } from "./errors.js";
import { createHost, type Host, type HostOptions } from "./host.js";
import { checkOptionNames } from "./operations/options.js";
import { createRuntimePolicy } from "./runtime-policy.js";
import { encode, type DType, type DTypeOf, type TypedData } from "./tensor/host-data.js";
import { checkShape, formatShape } from "./tensor/layout.js";
import { Tensor } from "./tensor/tensor.js";

export interface RuntimeOptions extends HostOptions {
  /** In order of preference. */
  readonly backends: readonly Plugin[];
  /** An id such as `opencl:0`, or a backend's name for its best device. */
  readonly device?: string | undefined;
  /** `exact` when left out. With `device`, sums, products and users' kernels flush subnormals where the device does. */
  readonly subnormals?: Subnormals | undefined;
}

export interface DeviceInfo extends DeviceDescription {
  /** What the probe found. */
  readonly arithmetic: Arithmetic;
}

export interface RuntimeStatistics {
  /** Launches that the program's calls asked for, before any were fused. */
  readonly launchesSubmitted: number;
  /** Dispatches given to the device. */
  readonly launchesIssued: number;
  /** The batches that they were given in. */
  readonly submissions: number;
  readonly compiles: number;
  readonly usedBytes: number;
  /** Held for reuse. */
  readonly pooledBytes: number;
  readonly peakBytes: number;
}

/** One device, with its policy, memory and queue. */
export class Runtime {
  readonly device: DeviceInfo;
  readonly policy: PolicyControls;

  readonly #engine: Engine;
  readonly #reportMemory: (() => void) | undefined;
  #closing: Promise<Error | undefined> | undefined;

  /** @internal */
  constructor(host: Host, open: OpenDevice, subnormals: Subnormals) {
    const policy = createRuntimePolicy(host);
    const { capabilities, arithmetic } = open.target;
    this.device = structuredClone({ id: open.id, backend: open.backend, capabilities, arithmetic });
    this.policy = policy;
    this.#engine = new Engine(this, host, open, policy, subnormals);
    this.#reportMemory = reportMemory(host, open.id, this.#engine.pool);
  }

  /** @internal */
  get engine(): Engine {
    return this.#engine;
  }

  /**
   * Copies flat, row-major data to the device. The shape is 1-D when left out. With a `dtype`, numbers are
   * rounded once to a float type, and must fit an integer type; a `Uint16Array` is the bits of f16 or bf16.
   */
  tensor<A extends Exclude<TypedData, Uint16Array | Uint8Array>>(
    data: A,
    shape?: readonly number[],
  ): Tensor<DTypeOf<A>>;
  tensor<T extends DType>(
    data: TypedData | readonly number[] | readonly boolean[],
    shape: readonly number[] | undefined,
    options: { readonly dtype: T },
  ): Tensor<T>;
  tensor(
    data: ArrayLike<number | boolean>,
    shape?: readonly number[],
    options?: { readonly dtype: DType },
  ): Tensor {
    const engine = this.#engine;
    engine.checkOpen("tensor");
    checkOptionNames("tensor", options, ["dtype"]);
    if (shape !== undefined && !Array.isArray(shape))
      throw invalid("tensor", "the second argument is the shape, an array or undefined; options come third");
    const { dtype, bytes } = encode("tensor", data, options?.dtype);
    engine.checkType("tensor", dtype);
    const checked = checkShape("tensor", shape ?? [data.length]);
    if (elementCount(checked) * elementBytes[dtype] !== bytes.length) {
      throw invalid(
        "tensor",
        `the shape ${formatShape(checked)} has ${elementCount(checked)} elements, and the data has ${data.length}`,
      );
    }
    return new Tensor(engine, engine.upload("tensor", bytes), denseView(dtype, checked), []);
  }

  /** Runs `body`, which may be async, and disposes the tensors made in it, except those that it returns or keeps. */
  scope<T>(body: () => T): T {
    return this.#engine.scopes.run(body);
  }

  /** Waits for all queued work. It rejects with the first failure that the program had not been told of at the call. */
  async finish(): Promise<void> {
    this.#engine.checkOpen("finish");
    await this.#engine.queue.finish();
  }

  /** Counts since the runtime opened. Held work is issued by `finish` or a read. */
  statistics(): RuntimeStatistics {
    const { queue, pool } = this.#engine;
    return {
      launchesSubmitted: queue.taskCount,
      launchesIssued: queue.issuer.launchCount,
      submissions: queue.issuer.submissionCount,
      compiles: queue.pipelines.compileCount,
      usedBytes: pool.usedBytes,
      pooledBytes: pool.idleBytes,
      peakBytes: pool.peakBytes,
    };
  }

  /**
   * Lets queued work and reads finish, and frees the device. The first call then rejects with any failure that the
   * program has not been told of.
   */
  async close(): Promise<void> {
    const isFirst = !this.#closing;
    const failure = await (this.#closing ??= this.#close());
    if (failure && isFirst) throw failure;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #close(): Promise<Error | undefined> {
    const { queue, open, host } = this.#engine;
    this.#engine.closed = true;
    const failure = await queue.drain();
    this.#reportMemory?.();
    await open.device.close();
    await host.cache.flush();
    return failure;
  }
}

/** With no `device`, a real GPU comes first, then the fastest processor path, and a software driver last. */
export async function createRuntime(options: RuntimeOptions): Promise<Runtime> {
  const { backends, device, subnormals = "exact" } = { ...options };
  checkBackends("createRuntime", backends);
  checkOptionNames("createRuntime", options, ["backends", "device", "subnormals", "environment", "log"]);
  if (!["device", "exact"].includes(subnormals))
    throw invalid("createRuntime", '`subnormals` is "device" or "exact"');
  if (device !== undefined && typeof device !== "string")
    throw invalid("createRuntime", '`device` is an id such as "cpu" or "vulkan:0"');
  const host = createHost(options);
  const open = await selectDevice(backends, device, host);
  try {
    const runtime = new Runtime(host, open, subnormals);
    await runtime.engine.tuning.load();
    return runtime;
  } catch (error) {
    await open.device.close();
    throw error;
  }
}
