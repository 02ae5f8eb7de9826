// The arrays of one launch. Every access to an element is checked for its range, for races, and for
// reading what nothing has written.

import { elementBytes, walk, type ElementType, type Instruction, type KernelArray } from "@samebit/kernel/ir";
import type { Machine } from "./machine.js";
import { AccessLog, Clock, type AccessKind } from "./races.js";

export interface CheckedBytes {
  readonly bytes: Uint8Array;
  /** 1 for each byte that the host or a kernel has written. */
  readonly written: Uint8Array;
}

export type Access = Extract<Instruction, { array: KernelArray }>;

export function checkedBytes(sizeBytes: number): CheckedBytes {
  return { bytes: new Uint8Array(sizeBytes), written: new Uint8Array(sizeBytes) };
}

const VERBS = { read: "reads", write: "writes", atomic: "atomically updates" } as const;

function kindOf({ kind }: Access): AccessKind {
  if (kind === "atomic") return kind;
  return kind === "load" || kind === "fragmentLoad" ? "read" : "write";
}

function readElement(view: DataView, element: ElementType, at: number): number {
  switch (element) {
    case "f32":
      return view.getFloat32(at, true);
    case "f64":
      return view.getFloat64(at, true);
    case "i32":
      return view.getInt32(at, true);
    case "u32":
      return view.getUint32(at, true);
    case "f16":
    case "bf16":
      return view.getUint16(at, true);
    case "i8":
    case "u8":
    case "bool":
      return view.getUint8(at);
  }
}

function writeElement(view: DataView, element: ElementType, at: number, value: number): void {
  if (element === "f32") view.setFloat32(at, value, true);
  else if (element === "f64") view.setFloat64(at, value, true);
  else if (element === "i32" || element === "u32") view.setInt32(at, value, true);
  else if (element === "f16" || element === "bf16") view.setUint16(at, value, true);
  else view.setUint8(at, value);
}

const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

function isWritten(marks: DataView, at: number, sizeBytes: number): boolean {
  if (sizeBytes < 4) return marks.getUint8(at) === 1 && marks.getUint8(at + sizeBytes - 1) === 1;
  return marks.getInt32(at) === 0x01010101 && marks.getInt32(at + sizeBytes - 4) === 0x01010101;
}

interface ArrayState extends CheckedBytes {
  /** One for each kind of access that the kernel makes. A read-only buffer has none. */
  readonly logs: AccessLog[];
  readonly accesses: Access[];
}

/** One instruction's way to its array. Elements travel as their carrier type. */
export class Port {
  readonly #machine: Machine;
  readonly #access: Access;
  readonly #state: ArrayState;
  readonly #view: DataView;
  readonly #written: DataView;
  readonly #element: ElementType;
  readonly #elementBytes: number;
  readonly #length: number;
  readonly #number: number;
  readonly #log: AccessLog | undefined;
  readonly #rivals: readonly AccessLog[];

  constructor(machine: Machine, access: Access, state: ArrayState) {
    const kind = kindOf(access);
    this.#machine = machine;
    this.#access = access;
    this.#state = state;
    this.#view = viewOf(state.bytes);
    this.#written = viewOf(state.written);
    this.#element = access.array.element;
    this.#elementBytes = elementBytes[this.#element];
    this.#length = Math.floor(state.written.length / this.#elementBytes);
    this.#number = state.accesses.push(access) - 1;
    this.#log = state.logs.find((log) => log.kind === kind);
    this.#rivals = state.logs.filter((log) => kind === "write" || log.kind !== kind);
  }

  read(index: number, actor: number): number {
    const at = this.#enter(index, actor);
    if (!isWritten(this.#written, at, this.#elementBytes))
      this.fault("read of unwritten memory", index, actor);
    return readElement(this.#view, this.#element, at);
  }

  write(index: number, actor: number, value: number): void {
    const at = this.#enter(index, actor);
    for (let byte = at; byte < at + this.#elementBytes; byte++) this.#written.setUint8(byte, 1);
    writeElement(this.#view, this.#element, at, value);
  }

  fault(problem: string, index: number, actor: number, detail = ""): never {
    const { array, site } = this.#access;
    const deed = `${VERBS[kindOf(this.#access)]} ${JSON.stringify(array.name)}[${index}]`;
    return this.#machine.fault(`${problem}: ${this.#machine.describe(actor)} ${deed}${detail}`, site);
  }

  /** Gives the element's first byte. */
  #enter(index: number, actor: number): number {
    if (index >= this.#length) this.fault("index out of range", index, actor, ` of ${this.#length} elements`);
    for (const rival of this.#rivals) {
      const other = rival.findUnordered(index, actor);
      if (!other) continue;
      const site = this.#state.accesses[other.instruction]?.site;
      const who = this.#machine.describe(other.actor, other.workgroup);
      this.fault("race", index, actor, ` while ${who} ${VERBS[other.kind]} it${site ? ` (at ${site})` : ""}`);
    }
    this.#log?.record(index, actor, this.#number);
    return index * this.#elementBytes;
  }
}

export class Memory {
  readonly #machine: Machine;
  readonly #states = new Map<number, ArrayState>();
  readonly #clocks: Readonly<Record<KernelArray["space"], Clock>>;

  constructor(machine: Machine, buffers: readonly CheckedBytes[]) {
    const { kernel, everyone } = machine;
    const accesses: Access[] = [];
    walk(kernel.body, (instruction) => {
      if ("array" in instruction) accesses.push(instruction);
    });
    // There are at most as many subgroups as invocations.
    const clock = (shared: boolean): Clock => new Clock(2 * everyone.length, accesses.length, shared);
    this.#machine = machine;
    this.#clocks = { buffer: clock(true), workgroup: clock(false) };

    const add = (array: KernelArray, { bytes, written }: CheckedBytes, canRace: boolean): void => {
      const kinds = new Set(accesses.filter((access) => access.array.id === array.id).map(kindOf));
      const length = Math.floor(bytes.length / elementBytes[array.element]);
      const logs = canRace
        ? [...kinds].map((kind) => new AccessLog(kind, this.#clocks[array.space], length))
        : [];
      this.#states.set(array.id, { bytes, written, logs, accesses: [] });
    };
    for (const [binding, array] of kernel.buffers.entries()) {
      add(
        array,
        buffers[binding] ?? machine.fault(`${JSON.stringify(array.name)} has no buffer`),
        array.writable,
      );
    }
    for (const array of kernel.workgroupArrays) {
      add(array, checkedBytes(array.length * elementBytes[array.element]), everyone.length > 1);
    }
  }

  port(access: Access): Port {
    const state = this.#states.get(access.array.id);
    return new Port(
      this.#machine,
      access,
      state ?? this.#machine.fault("it uses an array that it does not declare"),
    );
  }

  startWorkgroup(): void {
    this.#clocks.buffer.startWorkgroup();
    this.#clocks.workgroup.startWorkgroup();
    for (const { id } of this.#machine.kernel.workgroupArrays) this.#states.get(id)?.written.fill(0);
  }

  barrier(buffers: boolean): void {
    this.#clocks.workgroup.barrier();
    if (buffers) this.#clocks.buffer.barrier();
  }
}
