// Moves bytes between the host and the device, as copies on the queue through memory that both can reach.

import type { NativeDevice } from "./addon.js";
import { Arena, type Region } from "./arena.js";
import { toDeviceError } from "./errors.js";
import type { Timeline } from "./timeline.js";

const MIB = 2 ** 20;
/** Large transfers go in pieces, so that staging blocks are of a size that is used again. */
const PIECE_BYTES = 16 * MIB;
/** Writes of less than a MiB wait to share a submission, up to this many. */
const MAX_HELD_WRITES = 256;
const MAX_IDLE_BYTES = 64 * MIB;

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

export class Staging {
  readonly #native: NativeDevice;
  readonly #timeline: Timeline;
  readonly #arena: Arena;

  constructor(native: NativeDevice, timeline: Timeline) {
    this.#native = native;
    this.#timeline = timeline;
    this.#arena = new Arena(
      {
        create: (sizeBytes) => native.createBuffer(sizeBytes, true),
        destroy: (buffer) => native.destroyBuffer(buffer),
      },
      MAX_IDLE_BYTES,
    );
  }

  upload(target: Region, source: Uint8Array): void {
    const timeline = this.#timeline;
    for (const { part, bytes } of pieces(target, source)) {
      // Finished copies give their memory back first. A poll can take 50 µs, so small writes share one.
      if (bytes.length >= MIB || timeline.commands.commandCount === 0) timeline.poll();
      const staged = this.#take(bytes.length);
      this.#native.writeStaging(staged.buffer, staged.offsetBytes, bytes);
      timeline.commands.copy(staged, part);
      timeline.after(() => this.#arena.free(staged));
      if (bytes.length >= MIB || timeline.commands.commandCount >= MAX_HELD_WRITES) timeline.flush();
    }
  }

  /** Records the copies. `into` is filled once they have been submitted and are done. */
  download(source: Region, into: Uint8Array): void {
    for (const { part, bytes } of pieces(source, into)) {
      const staged = this.#take(bytes.length);
      this.#timeline.commands.copy(part, staged);
      this.#timeline.after(() => {
        this.#native.readStaging(staged.buffer, staged.offsetBytes, bytes);
        this.#arena.free(staged);
      });
    }
  }

  #take(sizeBytes: number): Region {
    try {
      return this.#arena.allocate(sizeBytes);
    } catch (error) {
      throw toDeviceError(error);
    }
  }
}
