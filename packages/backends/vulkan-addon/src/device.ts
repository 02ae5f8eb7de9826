// An opened device. Every transfer is a copy on the queue, through staging memory. Order therefore
// comes from the queue alone, and a freed region can be given out again at once.

import type { Kernel } from "@samebit/kernel/ir";
import { DeviceError, DeviceQueue } from "@samebit/plugin-api";
import type { CompileOptions, Device, DeviceBuffer, Launch, Pipeline } from "@samebit/plugin-api";
import type { NativeDevice } from "./addon.js";
import { Arena, type Region } from "./arena.js";
import type { Access } from "./commands.js";
import { compile, compilerKey, optionsFor, type Target } from "./compile.js";
import { throwValidationMessages, toDeviceError } from "./errors.js";
import { closeAtExit, closeIfIdle, EXIT_WAIT_US } from "./exit.js";
import { GUARD_WORDS, isOldLavapipe, LOOP_LIMIT_MESSAGE, withGuard } from "./old-lavapipe.js";
import { emitSpirv } from "./spirv/emit.js";
import { Staging } from "./staging.js";
import { Timeline } from "./timeline.js";

const MAX_IDLE_BYTES = 128 * 2 ** 20;

interface Compiled {
  readonly handle: number;
  readonly kernel: Kernel;
}

function refuse(problem: string): never {
  throw new DeviceError("driver", `Vulkan: ${problem}`);
}

class VulkanDevice implements Device {
  readonly #target: Target;
  readonly #native: NativeDevice;
  readonly #queue: DeviceQueue;
  readonly #timeline: Timeline;
  readonly #storage: Arena;
  readonly #staging: Staging;
  /** The addon sees only whole blocks, so the bounds and the life of each buffer are checked here. */
  readonly #buffers = new WeakMap<DeviceBuffer, Region>();
  readonly #pipelines = new WeakMap<Pipeline, Compiled>();
  /** Only on an old lavapipe: the last buffer of every launch. */
  readonly #guard: DeviceBuffer | undefined;

  constructor(target: Target, native: NativeDevice) {
    this.#target = target;
    this.#native = native;
    this.#queue = new DeviceQueue({ name: "Vulkan", timeoutMs: target.options.timeoutMs });
    this.#timeline = new Timeline(native, this.#queue, target.options);
    this.#staging = new Staging(native, this.#timeline);
    const create = (sizeBytes: number): number => {
      // A destroyed block keeps its memory until the last batch that used it is retired.
      this.#timeline.poll();
      try {
        return native.createBuffer(sizeBytes, false);
      } catch (error) {
        throw toDeviceError(error);
      }
    };
    const destroy = (buffer: number): void => {
      // Held writes may name the block.
      this.#timeline.flush();
      native.destroyBuffer(buffer);
    };
    this.#storage = new Arena({ create, destroy }, MAX_IDLE_BYTES);
    if (isOldLavapipe(target.facts)) {
      this.#guard = this.allocate(GUARD_WORDS.length * 4);
      this.write(this.#guard, 0, new Uint8Array(Uint32Array.from(GUARD_WORDS).buffer));
    }
  }

  allocate(sizeBytes: number): DeviceBuffer {
    this.#queue.assertUsable();
    if (!Number.isSafeInteger(sizeBytes) || sizeBytes <= 0) refuse(`a buffer cannot have ${sizeBytes} bytes`);
    const buffer = { sizeBytes };
    this.#buffers.set(buffer, this.#storage.allocate(sizeBytes));
    return buffer;
  }

  free(buffer: DeviceBuffer): void {
    if (this.#queue.closed) return;
    this.#storage.free(this.#region(buffer, 0, buffer.sizeBytes));
    this.#buffers.delete(buffer);
  }

  write(buffer: DeviceBuffer, offsetBytes: number, source: Uint8Array): void {
    this.#queue.assertUsable();
    this.#staging.upload(this.#region(buffer, offsetBytes, source.length), source);
  }

  read(buffer: DeviceBuffer, offsetBytes: number, into: Uint8Array): Promise<void> {
    return this.#download(buffer, offsetBytes, into);
  }

  async compile(kernel: Kernel, options: CompileOptions): Promise<Pipeline> {
    this.#queue.assertUsable();
    const building = compile(this.#target, this.#native, this.#adapt(kernel), options);
    const { handle, statistics } = await this.#queue.track(building);
    const pipeline: Pipeline = {
      statistics: Object.keys(statistics).length > 0 ? statistics : undefined,
      release: () => {
        if (this.#pipelines.delete(pipeline) && !this.#queue.closed) this.#native.destroyPipeline(handle);
      },
    };
    this.#pipelines.set(pipeline, { handle, kernel });
    return pipeline;
  }

  get compilerKey(): string {
    return compilerKey(this.#target);
  }

  source(kernel: Kernel, options: CompileOptions): string {
    return emitSpirv(this.#adapt(kernel), optionsFor(this.#target, options)).assembly();
  }

  async submit(launches: readonly Launch[]): Promise<readonly number[] | undefined> {
    this.#queue.assertUsable();
    const timed = this.#target.options.timestamps === true && this.#target.facts.timestampValidBits > 0;
    // All are checked before any is recorded, so a refused submission leaves no trace.
    const dispatches = launches.map((launch) => ({ ...launch, ...this.#bind(launch) }));
    const { commands } = this.#timeline;
    if (timed) commands.timestamp();
    for (const { handle, grid, bindings, scalars } of dispatches) {
      commands.dispatch(handle, grid, bindings, scalars);
      if (timed) commands.timestamp();
    }
    const [timesNs] = await Promise.all([this.#finish(), this.#guard && this.#checkGuard(this.#guard)]);
    return timed ? timesNs.slice(1).map((end, index) => (end - (timesNs[index] ?? 0)) / 1000) : undefined;
  }

  close(): Promise<void> {
    return this.#queue.close(() => {
      closeIfIdle(this.#native);
      throwValidationMessages(this.#target.addon);
    });
  }

  /** `check` sees the bytes before any later work settles, and fails the queue by throwing. */
  async #download(
    buffer: DeviceBuffer,
    offsetBytes: number,
    into: Uint8Array,
    check?: () => void,
  ): Promise<void> {
    this.#queue.assertUsable();
    this.#staging.download(this.#region(buffer, offsetBytes, into.length), into);
    if (check) this.#timeline.after(check);
    await this.#finish();
  }

  async #finish(): Promise<readonly number[]> {
    const timesNs = await this.#timeline.finish();
    if (this.#target.switches.validation) throwValidationMessages(this.#target.addon);
    return timesNs;
  }

  #adapt(kernel: Kernel): Kernel {
    return this.#guard ? withGuard(kernel) : kernel;
  }

  /** The device then takes no more work, since later reads would give the wrong numbers. */
  #checkGuard(guard: DeviceBuffer): Promise<void> {
    const cutShort = new Uint8Array(4);
    return this.#download(guard, 0, cutShort, () => {
      if (cutShort[0]) throw new DeviceError("device-lost", LOOP_LIMIT_MESSAGE);
    });
  }

  #region(buffer: DeviceBuffer, offsetBytes: number, sizeBytes: number): Region {
    const whole = this.#buffers.get(buffer) ?? refuse("the buffer was freed, or belongs to another device");
    const counts =
      Number.isInteger(offsetBytes) && Number.isInteger(sizeBytes) && offsetBytes >= 0 && sizeBytes >= 0;
    if (!counts || offsetBytes + sizeBytes > whole.sizeBytes) {
      refuse(`${sizeBytes} bytes at ${offsetBytes} do not lie in a buffer of ${whole.sizeBytes}`);
    }
    return { buffer: whole.buffer, offsetBytes: whole.offsetBytes + offsetBytes, sizeBytes };
  }

  #bind({ pipeline, buffers, scalars }: Launch): { handle: number; bindings: Access[] } {
    const { handle, kernel } =
      this.#pipelines.get(pipeline) ?? refuse("the pipeline was released, or belongs to another device");
    if (buffers.length !== kernel.buffers.length || scalars.length !== kernel.scalars.length) {
      refuse(`the kernel takes ${kernel.buffers.length} buffers and ${kernel.scalars.length} scalar words`);
    }
    const bindings = buffers.map(({ buffer, offsetBytes, sizeBytes }, index) => ({
      ...this.#region(buffer, offsetBytes, sizeBytes),
      writes: kernel.buffers[index]?.writable === true,
    }));
    if (this.#guard) bindings.push({ ...this.#region(this.#guard, 0, this.#guard.sizeBytes), writes: true });
    return { handle, bindings };
  }
}

export async function openDevice(target: Target, index: number): Promise<Device> {
  try {
    const native = await target.addon.openDevice(target.switches.validation, index, EXIT_WAIT_US);
    closeAtExit(native);
    return new VulkanDevice(target, native);
  } catch (error) {
    throw toDeviceError(error);
  }
}
