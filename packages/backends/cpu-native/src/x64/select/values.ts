// How the IR's values sit in registers. A scalar integer or bool takes a general register, and a scalar float a
// vector's first lane. A vector wider than a register is cut into parts.
//
// A value may have several forms, each the cheapest for some use. Those that nothing uses are dropped as dead code.

import { isFloat, type Lanes, type ValueType } from "@samebit/kernel/ir";
import { GENERAL, MASK, VECTOR, type Bank, type Virtual } from "../../compiler/code.js";
import type { Width } from "../output.js";
import { anyOf, compareIntegers, toInteger, type Condition } from "./conditions.js";
import { Machine, times, widthOf, type Integer } from "./machine.js";
import { regroup, shuffle, wordsOf, type Word } from "./shuffles.js";
import type { VectorSet } from "./vector-set.js";

/** A scalar bool that holds if any of these bits of a mask is set, or if all are. */
export interface MaskTest {
  readonly word: Virtual;
  readonly bits: number;
  readonly all: boolean;
}

export interface Selected {
  readonly type: ValueType;
  readonly parts?: readonly Virtual[] | undefined;
  readonly constant?: number | undefined;
  /** A number that is still in its vector. */
  readonly words?: readonly Word[] | undefined;
  /** A scalar that is in every lane of this register. */
  readonly spread?: Virtual | undefined;
  /** Narrow elements as memory holds them, for each part. */
  readonly packed?: { readonly laneBytes: number; readonly parts: readonly Virtual[] } | undefined;
  /** Packed bytes, of which it is each shifted to the top of its lane. */
  readonly raisedBytes?: readonly Virtual[] | undefined;
  readonly condition?: Condition | undefined;
  readonly maskTest?: MaskTest | undefined;
  /** A bool as the masks that choose between f32, and between f64. */
  readonly masks?: readonly Virtual[] | undefined;
  readonly wideMasks?: readonly Virtual[] | undefined;
}

export interface Layout {
  readonly count: number;
  /** Of each part. */
  readonly lanes: number;
  readonly bits: Width;
}

export function at<T>(list: readonly T[], index: number): T {
  const item = list[index];
  if (item === undefined) throw new RangeError("The kernel is not well typed");
  return item;
}

export const inGeneralRegister = ({ scalar, lanes }: ValueType): boolean => lanes === 1 && !isFloat(scalar);
const wordsInLane = ({ scalar }: ValueType): number => (scalar === "f64" ? 2 : 1);

export class Selection extends Machine {
  readonly set: VectorSet;

  constructor(set: VectorSet) {
    super();
    this.set = set;
  }

  layoutOf(type: ValueType): Layout {
    const lanes = Math.min(type.lanes, this.set.bits / 32 / wordsInLane(type));
    return { count: type.lanes / lanes, lanes, bits: widthOf(lanes * wordsInLane(type)) };
  }

  phisFor(type: ValueType): Virtual[] {
    const { count, bits } = this.layoutOf(type);
    const bank: Bank = inGeneralRegister(type)
      ? GENERAL
      : type.scalar === "bool"
        ? this.set.maskBank
        : VECTOR;
    return times(count, () => this.virtual(bank, bank === MASK ? 16 : bits));
  }

  partsOf(value: Selected): readonly Virtual[] {
    const { type, parts, constant, words, condition } = value;
    if (parts) return parts;
    if (condition) return [toInteger(this, condition)];
    if (!inGeneralRegister(type)) return type.scalar === "bool" ? this.masksOf(value) : this.vectorsOf(value);
    return [words ? this.toGeneral(shuffle(this, this.set, words)) : this.integer(constant ?? 0)];
  }

  scalarOf(value: Selected): Virtual {
    return at(this.partsOf(value), 0);
  }

  integerOf(value: Selected): Integer {
    return value.constant ?? this.scalarOf(value);
  }

  /** A number's parts, with a scalar integer in a vector's first lane. */
  vectorsOf(value: Selected): readonly Virtual[] {
    const { type, constant, words, parts = [] } = value;
    const { count, bits } = this.layoutOf(type);
    if (constant !== undefined) return times(count, () => this.lanes(type.scalar, bits, [constant]));
    if (words) return [shuffle(this, this.set, words)];
    return inGeneralRegister(type) ? [value.spread ?? this.toVector(this.scalarOf(value))] : parts;
  }

  /** The inverse of `vectorsOf`. */
  fromVectors(type: ValueType, parts: readonly Virtual[]): Selected {
    return inGeneralRegister(type) ? { type, words: wordsOf(at(parts, 0), 0, 1) } : { type, parts };
  }

  wordsOf(value: Selected): readonly Word[] {
    const size = this.layoutOf(value.type).lanes * wordsInLane(value.type);
    return value.words ?? this.vectorsOf(value).flatMap((part) => wordsOf(part, 0, size));
  }

  fromWords(type: ValueType, words: readonly Word[]): Selected {
    return type.lanes === 1
      ? { type, words }
      : { type, parts: regroup(this, this.set, words, this.set.bits / 32) };
  }

  conditionOf(value: Selected): Condition {
    return value.condition ?? compareIntegers(this, "ne", this.scalarOf(value), 0);
  }

  fromMaskTest(maskTest: MaskTest): Selected {
    const { word, bits, all } = maskTest;
    const condition = all
      ? compareIntegers(this, "e", this.arithmetic("and", word, bits), bits)
      : anyOf(word, bits);
    return { type: { scalar: "bool", lanes: 1 }, maskTest, condition };
  }

  /** A bool's lanes as bits. Those past its lanes are undefined. */
  maskWordOf(value: Selected): Virtual {
    const { lanes, bits } = this.layoutOf(value.type);
    return this.masksOf(value)
      .map((mask) => this.set.maskToWord(this, bits, mask))
      .reduce((word, next, part) => this.arithmetic("or", word, this.arithmetic("shl", next, part * lanes)));
  }

  masksFromWord(type: ValueType, word: Virtual): Virtual[] {
    const { count, lanes, bits } = this.layoutOf(type);
    return times(count, (part) => this.set.maskFromWord(this, bits, word, part * lanes));
  }

  masksOf(value: Selected): readonly Virtual[] {
    const { type, masks, parts, constant } = value;
    if (masks) return masks;
    if (constant !== undefined) return this.masksFromWord(type, this.integer(-constant));
    return type.lanes > 1 && parts ? parts : this.masksFromWord(type, this.scalarOf(value));
  }

  wideMasksOf(value: Selected): readonly Virtual[] {
    if (value.wideMasks) return value.wideMasks;
    const { lanes } = this.layoutOf(value.type);
    const masks = this.masksOf(value);
    return times(this.layoutOf({ ...value.type, scalar: "f64" }).count, (part) =>
      this.set.widenMask(this, lanes, at(masks, part >> 1), part % 2 === 1),
    );
  }

  fromMasks(type: ValueType, masks: readonly Virtual[], wideMasks?: readonly Virtual[]): Selected {
    if (type.lanes > 1) return { type, masks, wideMasks };
    const word = this.set.maskToWord(this, 128, at(masks, 0));
    return { ...this.fromMaskTest({ word, bits: 1, all: false }), masks, wideMasks };
  }

  fromWideMasks(type: ValueType, wide: readonly Virtual[]): Selected {
    const { count, lanes } = this.layoutOf(type);
    const masks = times(count, (part) =>
      this.set.narrowMasks(this, lanes, at(wide, 2 * part), wide[2 * part + 1]),
    );
    return this.fromMasks(type, masks, wide);
  }

  lane(vector: Selected, lane: number): Selected {
    const type = { ...vector.type, lanes: 1 } as const;
    if (vector.constant !== undefined) return { type, constant: vector.constant };
    if (type.scalar === "bool")
      return this.fromMaskTest({ word: this.maskWordOf(vector), bits: 2 ** lane, all: false });
    const [{ lanes }, size] = [this.layoutOf(vector.type), wordsInLane(type)];
    const part = at(this.vectorsOf(vector), Math.floor(lane / lanes));
    return { type, words: wordsOf(part, (lane % lanes) * size, size) };
  }

  fromLanes(type: ValueType, lanes: readonly Selected[]): Selected {
    const first = at(lanes, 0);
    const isSplat = lanes.every((lane) => lane === first);
    const layout = this.layoutOf(type);
    if (isSplat && first.constant !== undefined) return { type, constant: first.constant };
    if (type.scalar === "bool") {
      const word = isSplat
        ? this.arithmetic("sub", 0, this.scalarOf(first))
        : lanes
            .map((lane, place) => this.arithmetic("shl", this.scalarOf(lane), place))
            .reduce((all, bit) => this.arithmetic("or", all, bit));
      return { type, masks: this.masksFromWord(type, word) };
    }
    const { spread } = first;
    if (isSplat && spread && spread.bits >= layout.bits)
      return { type, parts: times(layout.count, () => spread) };
    const constants = lanes.flatMap(({ constant }) => constant ?? []);
    if (constants.length < lanes.length) {
      if (isSplat && layout.count > 1) {
        const { parts = [] } = this.fromLanes(
          { ...type, lanes: layout.lanes as Lanes },
          lanes.slice(0, layout.lanes),
        );
        return { type, parts: times(layout.count, () => at(parts, 0)) };
      }
      const own = isSplat ? this.wordsOf(first) : undefined;
      const words = lanes.flatMap((lane) => own ?? this.wordsOf(lane));
      return this.fromWords(type, words);
    }
    const parts = times(layout.count, (part) =>
      this.lanes(type.scalar, layout.bits, constants.slice(part * layout.lanes, (part + 1) * layout.lanes)),
    );
    return { type, parts };
  }
}
