// The device under test, opened twice: through core, which chooses and probes it, and through the bare contract.

import { createRuntime, type HostOptions, type Runtime } from "@samebit/core";
import { whyUnsupported } from "@samebit/kernel/internal";
import type { Kernel, Size3 } from "@samebit/kernel/ir";
import { lower, type Arithmetic, type LowerOptions } from "@samebit/lowering";
import type { Adapter, BufferRange, Capabilities, Device, Plugin } from "@samebit/plugin-api";
import { demand, Unsupported } from "./check.js";
import { GuardZones } from "./guard-zones.js";
import { bytesOf, type Elements } from "./values.js";

export interface SubjectOptions extends HostOptions {
  /** An id such as `opencl:1`. The plugin's best device when left out. */
  readonly device?: string | undefined;
}

export interface Run extends Partial<Pick<LowerOptions, "math" | "subnormals">> {
  /** One for each buffer. They are overwritten with what the kernel left. */
  readonly arrays: readonly Elements[];
  readonly scalars?: ArrayLike<number>;
  readonly grid?: Size3;
}

/** A miscompiled loop may never end. Some drivers compile within the wait, so it is long. */
const WAIT_MS = 240_000;

/** A new buffer that holds the array, padded to a legal size. */
export function upload(device: Device, array: Elements): BufferRange {
  const bytes = new Uint8Array(Math.ceil(array.byteLength / 16) * 16);
  bytes.set(bytesOf(array));
  const buffer = device.allocate(bytes.length);
  device.write(buffer, 0, bytes);
  return { buffer, offsetBytes: 0, sizeBytes: bytes.length };
}

export async function download<A extends Elements>(device: Device, range: BufferRange, into: A): Promise<A> {
  const bytes = new Uint8Array(range.sizeBytes);
  await device.read(range.buffer, range.offsetBytes, bytes);
  bytesOf(into).set(bytes.subarray(0, into.byteLength));
  return into;
}

export class Subject {
  readonly runtime: Runtime;
  readonly adapter: Adapter;
  readonly device: Device;
  readonly zones: GuardZones;
  /** As the environment and the probe restrict them. */
  readonly capabilities: Capabilities;
  readonly arithmetic: Arithmetic;

  private constructor(runtime: Runtime, adapter: Adapter, device: Device, zones: GuardZones) {
    this.runtime = runtime;
    this.adapter = adapter;
    this.device = device;
    this.zones = zones;
    this.capabilities = runtime.device.capabilities;
    this.arithmetic = runtime.device.arithmetic;
  }

  static async open(plugin: Plugin, { device, environment, log }: SubjectOptions = {}): Promise<Subject> {
    const zones = new GuardZones();
    const runtime = await createRuntime({
      backends: [zones.around(plugin)],
      device: device ?? plugin.name,
      // A plugin in the making changes while its driver's name does not, so a cached probe could be stale.
      environment: { SAMEBIT_DISK_CACHE: "0", ...environment },
      log,
    });
    try {
      const adapter = zones.lastOpened;
      demand(adapter !== undefined, "no adapter was opened");
      return new Subject(runtime, adapter, await adapter.open({ timeoutMs: WAIT_MS }), zones);
    } catch (error) {
      await runtime.close();
      throw error;
    }
  }

  /** Whether it flushes the subnormals of any type. */
  get flushes(): boolean {
    return !this.arithmetic.subnormals || this.arithmetic.flushesF64 === true;
  }

  /** The widest one-dimensional workgroup that the device allows, up to `wanted`. */
  workgroupSize(wanted: number): number {
    const { maxWorkgroupInvocations, maxWorkgroupSize } = this.capabilities.limits;
    return 2 ** Math.floor(Math.log2(Math.min(wanted, maxWorkgroupInvocations, maxWorkgroupSize[0])));
  }

  /** Lowers a kernel as core would, and launches it once. */
  async run(kernel: Kernel, run: Run): Promise<void> {
    const { arrays, scalars = [], grid = [1, 1, 1], math = "strict", subnormals = "exact" } = run;
    const { device } = this;
    const lowered = lower(kernel, this, { math, subnormals });
    const problem = whyUnsupported(lowered, this.capabilities);
    if (problem !== undefined) throw new Unsupported(problem);
    const pipeline = await device.compile(lowered, { math });
    const bound = arrays.map((array) => ({ array, range: upload(device, array) }));
    const words = new Uint32Array(lowered.scalars.length);
    words.set(scalars);
    try {
      await device.submit([{ pipeline, buffers: bound.map(({ range }) => range), scalars: words, grid }]);
      await Promise.all(bound.map(({ array, range }) => download(device, range, array)));
    } finally {
      for (const { range } of bound) device.free(range.buffer);
      pipeline.release?.();
    }
  }

  async close(): Promise<void> {
    await Promise.all([this.runtime.close(), this.device.close()]);
  }
}
