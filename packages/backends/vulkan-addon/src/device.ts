// An opened device. Every transfer is a copy on the queue, through staging memory. Order therefore
// comes from the queue alone, and a freed region can be given out again at once.

import type { Kernel } from "@samebit/kernel/ir";
import { DeviceError } from "@samebit/plugin-api";
import type { CompileOptions, Device, DeviceBuffer, Launch, Pipeline } from "@samebit/plugin-api";
import type { NativeDevice } from "./addon.js";
import { Arena, type Region } from "./arena.js";
import type { Access } from "./commands.js";
import { compile, compilerKey, optionsFor, type Target } from "./compile.js";
import { throwValidationMessages, toDeviceError } from "./errors.js";
import { closeAtExit, closeIfIdle, EXIT_WAIT_US } from "./exit.js";
import { GUARD_WORDS, isOldLavapipe, LOOP_LIMIT_MESSAGE, withGuard } from "./old-lavapipe.js";
import { Queue } from "./queue.js";
import { emitSpirv } from "./spirv/emit.js";

const MIB = 2 ** 20;
/** Large transfers go in pieces, so that staging blocks are of a size that is used again. */
const PIECE_BYTES = 16 * MIB;
/** Smaller writes wait to share a submission, up to this many. */
const MAX_HELD_WRITES = 256;
const MAX_IDLE_BYTES = 128 * MIB;

interface Compiled {
  readonly handle: number;
  readonly kernel: Kernel;
}

function refuse(problem: string): never {
  throw new DeviceError("driver", `Vulkan: ${problem}`);
}

/** Cuts a transfer into pieces, each with its part of the host's bytes. */
function pieces(region: Region, host: Uint8Array): { part: Region; bytes: Uint8Array }[] {
  return Array.from({ length: Math.ceil(host.length / PIECE_BYTES) }, (_, index) => {
    const bytes = host.subarray(index * PIECE_BYTES, (index + 1) * PIECE_BYTES);
    return {
      part: { ...region, offsetBytes: region.offsetBytes + index * PIECE_BYTES, sizeBytes: bytes.length },
      bytes,
    };
  });
}

class VulkanDevice implements Device {
  readonly #target: Target;
  readonly #native: NativeDevice;
  readonly #queue: Queue;
  readonly #storage: Arena;
  readonly #staging: Arena;
  /** The addon sees only whole blocks, so the bounds and the life of each buffer are checked here. */
  readonly #buffers = new WeakMap<DeviceBuffer, Region>();
  readonly #pipelines = new WeakMap<Pipeline, Compiled>();
  readonly #compiling = new Set<Promise<unknown>>();
  /** Only on an old lavapipe: the last buffer of every launch. */
  readonly #guard: DeviceBuffer | undefined;
  #closing: Promise<void> | undefined;

  constructor(target: Target, native: NativeDevice) {
    this.#target = target;
    this.#native = native;
    this.#queue = new Queue(native, target.options);
    const arena = (staging: boolean): Arena => {
      const create = (sizeBytes: number): number => {
        // A destroyed block keeps its memory until the last batch that used it is retired.
        this.#queue.poll();
        return native.createBuffer(sizeBytes, staging);
      };
      const destroy = (buffer: number): void => {
        // Held writes may name a storage block. A staging block is idle only once its copies are done.
        if (!staging) this.#queue.flush();
        native.destroyBuffer(buffer);
      };
      return new Arena({ create, destroy }, MAX_IDLE_BYTES);
    };
    this.#storage = arena(false);
    this.#staging = arena(true);
    if (isOldLavapipe(target.facts)) {
      this.#guard = this.allocate(GUARD_WORDS.length * 4);
      this.write(this.#guard, 0, new Uint8Array(Uint32Array.from(GUARD_WORDS).buffer));
    }
  }

  allocate(sizeBytes: number): DeviceBuffer {
    this.#requireUsable();
    if (!Number.isSafeInteger(sizeBytes) || sizeBytes <= 0) refuse(`a buffer cannot have ${sizeBytes} bytes`);
    const buffer = { sizeBytes };
    this.#buffers.set(buffer, this.#take(this.#storage, sizeBytes));
    return buffer;
  }

  free(buffer: DeviceBuffer): void {
    if (this.#closing) return;
    this.#storage.free(this.#region(buffer, 0, buffer.sizeBytes));
    this.#buffers.delete(buffer);
  }

  write(buffer: DeviceBuffer, offsetBytes: number, source: Uint8Array): void {
    this.#requireUsable();
    const queue = this.#queue;
    for (const { part, bytes } of pieces(this.#region(buffer, offsetBytes, source.length), source)) {
      // A program that never yields still gets back the staging memory of finished copies.
      if (queue.commands.commandCount === 0) queue.poll();
      const staged = this.#take(this.#staging, bytes.length);
      this.#native.writeStaging(staged.buffer, staged.offsetBytes, bytes);
      queue.commands.copy(staged, part);
      queue.watch({ done: () => this.#staging.free(staged) });
      if (bytes.length >= MIB || queue.commands.commandCount >= MAX_HELD_WRITES) queue.flush();
    }
  }

  read(buffer: DeviceBuffer, offsetBytes: number, into: Uint8Array): Promise<void> {
    return this.#download(buffer, offsetBytes, into);
  }

  async compile(kernel: Kernel, options: CompileOptions): Promise<Pipeline> {
    this.#requireUsable();
    const building = compile(this.#target, this.#native, this.#adapt(kernel), options);
    this.#compiling.add(building);
    const { handle, statistics } = await building.finally(() => this.#compiling.delete(building));
    const pipeline: Pipeline = {
      statistics: Object.keys(statistics).length > 0 ? statistics : undefined,
      release: () => {
        if (this.#pipelines.delete(pipeline) && !this.#closing) this.#native.destroyPipeline(handle);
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
    this.#requireUsable();
    const timed = this.#target.options.timestamps === true && this.#target.facts.timestampValidBits > 0;
    // All are checked before any is recorded, so a refused submission leaves no trace.
    const dispatches = launches.map((launch) => ({ ...launch, ...this.#bind(launch) }));
    const { commands } = this.#queue;
    if (timed) commands.timestamp();
    for (const { handle, grid, bindings, scalars } of dispatches) {
      commands.dispatch(handle, grid, bindings, scalars);
      if (timed) commands.timestamp();
    }
    const [timesNs] = await Promise.all([this.#finish(), this.#guard && this.#checkGuard(this.#guard)]);
    return timed ? timesNs.slice(1).map((end, index) => (end - (timesNs[index] ?? 0)) / 1000) : undefined;
  }

  close(): Promise<void> {
    return (this.#closing ??= this.#shutDown());
  }

  async #shutDown(): Promise<void> {
    await Promise.allSettled([this.#queue.idle(), ...this.#compiling]);
    closeIfIdle(this.#native);
    throwValidationMessages(this.#target.addon);
  }

  /** `check` sees the bytes before any later work settles, and fails the queue by throwing. */
  async #download(
    buffer: DeviceBuffer,
    offsetBytes: number,
    into: Uint8Array,
    check?: () => void,
  ): Promise<void> {
    this.#requireUsable();
    const queue = this.#queue;
    for (const { part, bytes } of pieces(this.#region(buffer, offsetBytes, into.length), into)) {
      const staged = this.#take(this.#staging, bytes.length);
      queue.commands.copy(part, staged);
      queue.watch({
        done: () => {
          this.#native.readStaging(staged.buffer, staged.offsetBytes, bytes);
          this.#staging.free(staged);
        },
      });
    }
    if (check) queue.watch({ done: check });
    await this.#finish();
  }

  async #finish(): Promise<readonly number[]> {
    const timesNs = await this.#queue.finish();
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

  #requireUsable(): void {
    if (this.#closing) throw new DeviceError("closed", "The Vulkan device is closed");
    if (this.#queue.failure) throw this.#queue.failure;
  }

  #take(arena: Arena, sizeBytes: number): Region {
    try {
      return arena.allocate(sizeBytes);
    } catch (error) {
      throw toDeviceError(error);
    }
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
