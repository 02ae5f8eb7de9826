// The address of each access: beside an earlier one, from a pointer that moves with its loop, or from its index.

import { elementBytes, type Kernel, type KernelArray } from "@samebit/kernel/ir";
import { Addresses, type Access, type Position, type Stream } from "../../compiler/addresses.js";
import { GENERAL, type Scope, type Virtual } from "../../compiler/code.js";
import { memory } from "../assembler/index.js";
import { LINE_BYTES, r64, RESERVED_BYTES } from "../output.js";
import { displaced, operandAt, registersIn, type Address } from "./address.js";
import type { Integer } from "./machine.js";
import { at, type Selection } from "./values.js";

/** A 64-bit value that a loop adds its stride to on each trip. */
export interface Induction {
  readonly first: Virtual;
  readonly stride: Integer;
  /** Makes the loop's accesses use this phi. */
  bind(phi: Virtual): void;
}

interface Anchor extends Position {
  readonly address: Address;
  readonly scope: Scope;
}

/** A constant index below this is a displacement. */
const MAX_CONSTANT_INDEX = 2 ** 24;

export class Pointers {
  readonly addresses: Addresses;
  /** Where the workgroup's arrays end in the scratch memory. */
  readonly arraysEndBytes: number;
  readonly #s: Selection;
  readonly #arrays = new Map<number, Pick<Address, "base" | "displacement">>();
  readonly #anchors = new Map<string, Anchor>();
  readonly #heads = new Map<Access, Address>();

  constructor(s: Selection, kernel: Kernel, parameters: Virtual) {
    this.#s = s;
    this.addresses = new Addresses(kernel.body);
    for (const [binding, { id }] of kernel.buffers.entries()) {
      const base = s.pure(`buffer ${binding}`, GENERAL, 64, {
        inputs: [parameters],
        inMemory: 0,
        encode: (out, result, from) => out.emit("mov", r64(result), memory(from as number, binding * 8)),
      });
      this.#arrays.set(id, { base, displacement: 0 });
    }
    let displacement = RESERVED_BYTES;
    for (const { id, length, element } of kernel.workgroupArrays) {
      this.#arrays.set(id, { base: undefined, displacement });
      displacement += Math.ceil((length * elementBytes[element]) / LINE_BYTES) * LINE_BYTES;
    }
    this.arraysEndBytes = displacement;
  }

  /** Call it where the access runs. `index` is asked for only if it is needed. */
  locate(access: Access, index: () => Integer): Address {
    const position = this.addresses.positionOf(access);
    const anchor = this.#anchors.get(position.key);
    if (anchor?.scope.open)
      return displaced(
        anchor.address,
        (position.offset - anchor.offset) * elementBytes[access.array.element],
      );
    const address = this.#heads.get(access) ?? this.#element(access.array, index());
    this.#anchors.set(position.key, { ...position, address, scope: this.#s.scope });
    return address;
  }

  /** One access gets a moving pointer. Several keep theirs still, and share a moving offset. */
  inductionFor({ heads, stride }: Stream, indexOnTrip: (access: Access, trip: 0 | 1) => Integer): Induction {
    const s = this.#s;
    const head = at(heads, 0);
    const sizeBytes = elementBytes[head.array.element];
    const starts = heads.map((access) => this.#pointer(this.#element(access.array, indexOnTrip(access, 0))));
    const measured = (): Virtual => {
      const elements = s.arithmetic("sub", indexOnTrip(head, 1), indexOnTrip(head, 0));
      return s.arithmetic("shl", s.signExtend(elements), Math.log2(sizeBytes), 64);
    };
    return {
      first: heads.length === 1 ? at(starts, 0) : s.integer(0),
      stride: stride === undefined ? measured() : stride * sizeBytes,
      bind: (phi) => {
        for (const [place, access] of heads.entries()) {
          const [base, index] = heads.length === 1 ? [phi, undefined] : [at(starts, place), phi];
          this.#heads.set(access, { base, index, scale: 1, displacement: 0 });
        }
      },
    };
  }

  #element({ id, element }: KernelArray, index: Integer): Address {
    const array = this.#arrays.get(id);
    if (!array) throw new RangeError("The kernel uses an array that it does not declare");
    const scale = elementBytes[element] as Address["scale"];
    if (typeof index === "number" && index < MAX_CONSTANT_INDEX)
      return displaced({ ...array, index: undefined, scale }, index * scale);
    return { ...array, index: this.#s.integer(index), scale };
  }

  #pointer(address: Address): Virtual {
    const name = `lea ${Boolean(address.base)} ${address.scale} ${address.displacement}`;
    return this.#s.general(name, registersIn(address), 0, (out, result, first, second) =>
      out.emit("lea", r64(result), operandAt(address, first, second)),
    );
  }
}
