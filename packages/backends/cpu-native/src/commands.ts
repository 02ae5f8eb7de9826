// From launches to records in the ring that the runtime's machine code reads.

import type { DeviceBuffer, Launch, Pipeline } from "@samebit/plugin-api";
import { CONTROL, LINE_BYTES, MAX_UNITS, POSITION_SHIFT, RECORD, RING_LINES } from "./layout.js";
import { addressOfBuffer } from "./system/library.js";
import { roundUp } from "./system/pages.js";

interface Placed {
  readonly address: number;
}

type PlacedLaunch = Launch<DeviceBuffer & Placed, Pipeline & Placed>;

export const MAX_BINDINGS = 32;
export const MAX_SCALAR_BYTES = 1024;

const MAX_RECORD_LINES = Math.ceil((RECORD.parameters + 8 * MAX_BINDINGS + MAX_SCALAR_BYTES) / LINE_BYTES);

/** A record never wraps, so the last may hang over the ring's end. */
const CONTROL_BYTES = CONTROL.ring + (RING_LINES + MAX_RECORD_LINES) * LINE_BYTES;

const CONTROL_ALIGNMENT_BYTES = 2 * LINE_BYTES;

const SHIFT = BigInt(POSITION_SHIFT);

/** The index of a record's first 32-bit word. */
const wordAt = (position: number): number => (CONTROL.ring + (position & (RING_LINES - 1)) * LINE_BYTES) / 4;

/** It holds the control block, so it must be kept until the threads have ended. */
export class Ring {
  readonly controlAddress: number;
  /** The position at which the next record is written. */
  end = 0;
  readonly #words: Uint32Array;
  readonly #longs: BigInt64Array;

  constructor() {
    const memory = new ArrayBuffer(CONTROL_BYTES + CONTROL_ALIGNMENT_BYTES);
    const address = addressOfBuffer(memory);
    this.controlAddress = roundUp(address, CONTROL_ALIGNMENT_BYTES);
    this.#words = new Uint32Array(memory, this.controlAddress - address);
    this.#longs = new BigInt64Array(memory, this.controlAddress - address);
    this.setField(CONTROL.submitted, 1);
    this.setField(CONTROL.notifyAt, -1);
  }

  /** The position before which all records are done. */
  get done(): number {
    return Number(Atomics.load(this.#longs, CONTROL.state / 8) >> SHIFT);
  }

  /** For a device without threads, whose records JavaScript walks. */
  set done(position: number) {
    Atomics.store(this.#longs, CONTROL.state / 8, BigInt(position) << SHIFT);
  }

  /** Sets a field of the control block, as a full memory barrier. */
  setField(offsetBytes: number, value: number): void {
    Atomics.store(this.#longs, offsetBytes / 8, BigInt(value));
  }

  hasRoom(done: number): boolean {
    return this.end + MAX_RECORD_LINES <= done + RING_LINES;
  }

  append({ pipeline, buffers, scalars, grid }: PlacedLaunch, threads: number, timeAddress: number): void {
    const words = this.#words;
    const record = wordAt(this.end);
    const workgroups = grid[0] * grid[1] * grid[2];
    const unitWorkgroups = Math.ceil(workgroups / MAX_UNITS);
    let at = record + RECORD.parameters / 4;
    for (const { buffer, offsetBytes } of buffers) {
      this.#setLong(at, buffer.address + offsetBytes);
      at += 2;
    }
    // For so few words, a loop is faster than `set`.
    for (let word = 0; word < scalars.length; word++) words[at++] = scalars[word] ?? 0;
    const lines = Math.ceil(((at - record) * 4) / LINE_BYTES);
    this.#setLong(record + RECORD.code / 4, pipeline.address);
    this.#setLong(record + RECORD.firstWorkgroup / 4, 0);
    this.#setLong(record + RECORD.endWorkgroup / 4, workgroups);
    this.#setLong(record + RECORD.unitWorkgroups / 4, unitWorkgroups);
    this.#setLong(record + RECORD.time / 4, timeAddress);
    words[record + RECORD.gridX / 4] = grid[0];
    words[record + RECORD.gridY / 4] = grid[1];
    words[record + RECORD.units / 4] = Math.ceil(workgroups / unitWorkgroups);
    words[record + RECORD.threads / 4] = threads;
    words[record + RECORD.lines / 4] = lines;
    this.end += lines;
  }

  after(position: number): number {
    return position + (this.#words[wordAt(position) + RECORD.lines / 4] ?? 0);
  }

  endWorkgroup(position: number): number {
    return Number(this.#longs[(wordAt(position) + RECORD.endWorkgroup / 4) / 2]);
  }

  /** Makes a record run only these workgroups. */
  narrow(position: number, firstWorkgroup: number, endWorkgroup: number): void {
    this.#setLong(wordAt(position) + RECORD.firstWorkgroup / 4, firstWorkgroup);
    this.#setLong(wordAt(position) + RECORD.endWorkgroup / 4, endWorkgroup);
  }

  /** Each store keeps the low 32 bits of the whole part. */
  #setLong(word: number, value: number): void {
    this.#words[word] = value;
    this.#words[word + 1] = value / 2 ** 32;
  }
}
