// A list of C calls that lies in C's memory, so that machine code can make them where no JavaScript may run.

import { CALL } from "../layout.js";
import { free, malloc, memcpy, type NativeCall } from "./library.js";

export interface CallEntry {
  readonly address: number;
  previous: CallEntry | undefined;
  next: CallEntry | undefined;
}

const words = new BigInt64Array(CALL.sizeBytes / 8);

function createEntry(call: NativeCall): CallEntry {
  const address = malloc(CALL.sizeBytes);
  if (address === 0) throw new Error("malloc failed");
  words.fill(0n);
  words[CALL.function / 8] = BigInt(call.address);
  words.set(call.arguments.map(BigInt), CALL.arguments / 8);
  memcpy(address, words, CALL.sizeBytes);
  return { address, previous: undefined, next: undefined };
}

function link(previous: CallEntry, next: CallEntry | undefined): void {
  previous.next = next;
  if (next) next.previous = previous;
  words[0] = BigInt(next?.address ?? 0);
  memcpy(previous.address + CALL.next, words, 8);
}

/** Running a list frees it, and it must not be used afterwards. */
export class CallList {
  /** It stays first, so its address is the list's. */
  readonly head: CallEntry;
  #last: CallEntry;

  constructor(first: NativeCall, ...rest: NativeCall[]) {
    this.head = this.#last = createEntry(first);
    for (const call of rest) this.add(call);
  }

  add(call: NativeCall): CallEntry {
    const entry = createEntry(call);
    link(this.#last, entry);
    return (this.#last = entry);
  }

  remove(entry: CallEntry): void {
    const previous = entry.previous ?? this.head;
    link(previous, entry.next);
    if (entry === this.#last) this.#last = previous;
    free(entry.address);
  }
}
