// Brings bytes back from the device, through mappable buffers that are reused.

import { DeviceError } from "@samebit/plugin-api";
import { capture, captureAllocation, firstFailure, lossDuring, type Outcome } from "./errors.js";
import { USAGE } from "./usage.js";

const SMALLEST_BYTES = 4096;
const MAX_IDLE_BYTES = 64 * 2 ** 20;
/** `GPUMapMode.READ`. */
const READ = 1;

export class Reader {
  readonly #device: GPUDevice;
  readonly #idle: { readonly size: number; readonly buffer: GPUBuffer }[] = [];

  constructor(device: GPUDevice) {
    this.#device = device;
  }

  /** Queues the copy at once. `into` is left alone if that fails, or if any of the `earlier` work did. */
  async read(
    from: GPUBuffer,
    offsetBytes: number,
    into: Uint8Array,
    earlier: readonly (Outcome | undefined)[],
  ): Promise<void> {
    const device = this.#device;
    const { length } = into;
    const size =
      length > MAX_IDLE_BYTES ? length : Math.max(SMALLEST_BYTES, 2 ** Math.ceil(Math.log2(length)));
    const at = this.#idle.findLastIndex((idle) => idle.size === size);
    const reused = at < 0 ? undefined : this.#idle.splice(at, 1)[0]?.buffer;
    const [started, copied] = (reused ? capture : captureAllocation)(device, "copyBufferToBuffer", () => {
      const buffer = reused ?? device.createBuffer({ size, usage: USAGE.mapRead | USAGE.copyTo });
      const commands = device.createCommandEncoder();
      commands.copyBufferToBuffer(from, offsetBytes, buffer, 0, length);
      device.queue.submit([commands.finish()]);
      return {
        buffer,
        mapped: buffer.mapAsync(READ, 0, length).then(() => undefined, lossDuring("mapAsync")),
      };
    });
    const buffer = started?.buffer;
    const failure = await firstFailure([...earlier, copied, started?.mapped]);
    if (failure || !buffer) {
      buffer?.destroy();
      throw failure ?? new DeviceError("driver", "createBuffer gave no buffer");
    }
    try {
      // The caller may have transferred `into` away meanwhile, which leaves it empty.
      if (into.length > 0) into.set(new Uint8Array(buffer.getMappedRange(0, length)));
    } catch (cause) {
      // Destroying a device unmaps its buffers.
      throw lossDuring("getMappedRange")(cause);
    }
    buffer.unmap();
    const idleBytes = this.#idle.reduce((sum, idle) => sum + idle.size, size);
    if (idleBytes <= MAX_IDLE_BYTES) this.#idle.push({ size, buffer });
    else buffer.destroy();
  }

  clear(): void {
    for (const { buffer } of this.#idle.splice(0)) buffer.destroy();
  }
}
