// The emulated machine's memory: regions with unmapped pages between them, and the page tables that say so.

const PAGE_BYTES = 4096;
const ENTRIES_PER_TABLE = 512;
const MAX_BYTES = 2 ** 28;
/** The three upper levels take a page each, and the lowest level follows. */
const TABLES_BYTES = (3 + MAX_BYTES / PAGE_BYTES / ENTRIES_PER_TABLE) * PAGE_BYTES;
/** The entry of the top table that is used. Addresses are then far above 4 GiB, so a truncated one faults. */
const TOP_ENTRY = 255;
const BASE_ADDRESS = TOP_ENTRY * 2 ** 39;

const [PRESENT, WRITABLE, NO_EXECUTE] = [1n, 2n, 1n << 63n];
const FLAGS = { execute: PRESENT, read: PRESENT | NO_EXECUTE, write: PRESENT | WRITABLE | NO_EXECUTE };

/** What lies in memory and registers that nothing has set. As a float of any size it is NaN. */
export const JUNK = 0xff;

const wholePages = (sizeBytes) => Math.ceil(sizeBytes / PAGE_BYTES) * PAGE_BYTES;

export class Image {
  #regions = [];
  #sizeBytes = TABLES_BYTES;

  /** Gives the region's address. A stray access faults at once on the side that `flush` names: "start" or "end". */
  add(name, bytes, access, flush = "start") {
    const start = this.#sizeBytes + PAGE_BYTES;
    const end = (this.#sizeBytes = start + wholePages(bytes.length));
    if (end > MAX_BYTES) throw new RangeError(`The emulator has ${MAX_BYTES} bytes of memory`);
    const at = flush === "start" ? start : end - bytes.length;
    this.#regions.push({ name, bytes, access, start, end, at });
    return BASE_ADDRESS + at;
  }

  /** Physical memory. */
  build() {
    const memory = new Uint8Array(this.#sizeBytes).fill(JUNK, TABLES_BYTES);
    const entries = new BigUint64Array(memory.buffer);
    const link = (table, entry, page, flags = PRESENT | WRITABLE) => {
      entries[table * ENTRIES_PER_TABLE + entry] = BigInt(page * PAGE_BYTES) | flags;
    };
    link(0, TOP_ENTRY, 1);
    link(1, 0, 2);
    for (let table = 3; table < TABLES_BYTES / PAGE_BYTES; table++) link(2, table - 3, table);
    for (const { bytes, access, start, end, at } of this.#regions) {
      memory.set(bytes, at);
      for (let page = start / PAGE_BYTES; page < end / PAGE_BYTES; page++) link(3, page, page, FLAGS[access]);
    }
    return memory;
  }

  /** Copies writable regions back. It throws if the rest of their pages was written. */
  readBack(memory) {
    for (const { name, bytes, start, end, at } of this.#regions.filter(({ access }) => access === "write")) {
      bytes.set(memory.subarray(at, at + bytes.length));
      const around = [memory.subarray(start, at), memory.subarray(at + bytes.length, end)];
      if (around.some((part) => part.some((byte) => byte !== JUNK)))
        throw new Error(`a write beside ${name}`);
    }
  }

  describe(address) {
    const offset = address - BASE_ADDRESS;
    const region = this.#regions.find(
      ({ start, end }) => offset >= start - PAGE_BYTES / 2 && offset < end + PAGE_BYTES / 2,
    );
    if (!region) return `0x${address.toString(16)}`;
    return `byte ${offset - region.at} of ${region.name}, which has ${region.bytes.length}`;
  }
}
