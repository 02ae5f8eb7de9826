// Integers of several 32-bit words, for devices that have no wider ones. Arithmetic wraps at the full width.

import type { Expr } from "@samebit/kernel/internal";

export type Word = Expr<"u32">;
export type Flag = Expr<"bool">;

function isZeroConstant(word: Word): boolean {
  return word.emitter.constantOf(word.value) === 0;
}

function addWords(a: Word, b: Word): [sum: Word, carry: Word] {
  const sum = a.add(b);
  return [sum, isZeroConstant(a) || isZeroConstant(b) ? a.like(0) : sum.lt(a).cast("u32")];
}

function subtractWords(a: Word, b: Word): [difference: Word, borrow: Word] {
  return [a.sub(b), isZeroConstant(b) ? b : a.lt(b).cast("u32")];
}

export class Wide {
  /** The least significant comes first. */
  readonly words: readonly Word[];
  readonly top: Word;

  constructor(words: readonly Word[]) {
    const top = words.at(-1);
    if (!top) throw new RangeError("A wide integer needs a word");
    this.words = words;
    this.top = top;
  }

  get width(): number {
    return 32 * this.words.length;
  }

  /** Zero beyond either end. */
  word(at: number): Word {
    return this.words[at] ?? this.top.like(0);
  }

  /** A constant with these lanes. */
  like(value: bigint, length = this.words.length): Wide {
    const word = (at: number): Word => this.top.like(Number(BigInt.asUintN(32, value >> BigInt(32 * at))));
    return new Wide(Array.from({ length }, (_, at) => word(at)));
  }

  /** `length` words from `start`, which may lie beyond either end. */
  slice(start: number, length: number): Wide {
    return new Wide(Array.from({ length }, (_, at) => this.word(start + at)));
  }

  withTop(top: Word): Wide {
    return new Wide(this.words.with(-1, top));
  }

  /** Sets the lowest bit where `lost` is not zero, so that rounding still sees what was dropped. */
  sticky(lost: Word): Wide {
    return new Wide(this.words.with(0, this.word(0).or(lost.min(1))));
  }

  /** `condition ? other : this`. */
  unless(condition: Flag, other: Wide): Wide {
    return this.#map((word, at) => condition.select(other.word(at), word));
  }

  add(other: Wide): Wide {
    return this.#ripple(other, addWords);
  }

  sub(other: Wide): Wide {
    return this.#ripple(other, subtractWords);
  }

  negatedIf(condition: Flag): Wide {
    return this.unless(condition, this.like(0n).sub(this));
  }

  /** The low `length` words of the product. */
  mul(other: Wide, length = this.words.length): Wide {
    const zero = this.top.like(0);
    const sums: Word[] = [];
    for (const [i, a] of this.words.entries()) {
      let carry = zero;
      for (const [j, b] of other.words.entries()) {
        const [partial, first] = addWords(a.mul(b), sums[i + j] ?? zero);
        const [sum, second] = addWords(partial, carry);
        sums[i + j] = sum;
        carry = a.apply("mulHigh", [b]).add(first).add(second);
      }
      sums[i + other.words.length] = carry;
    }
    return new Wide(sums).slice(0, length);
  }

  /** Not zero if any bit is set. */
  any(): Word {
    return this.words.reduce((all, word) => all.or(word));
  }

  isZero(): Flag {
    return this.any().eq(0);
  }

  isNegative(): Flag {
    return this.top.bitcast("i32").lt(0);
  }

  eq(other: Wide): Flag {
    return this.words.map((word, at) => word.eq(other.word(at))).reduce((all, equal) => all.and(equal));
  }

  lt(other: Wide, as: "u32" | "i32" = "u32"): Flag {
    const below = this.top.bitcast(as).lt(other.top.bitcast(as));
    const rest = this.words.length - 1;
    if (rest === 0) return below;
    return below.or(this.top.eq(other.top).and(this.slice(0, rest).lt(other.slice(0, rest))));
  }

  leadingZeros(): Word {
    const count = (word: Word): Word => word.apply("leadingZeros");
    return this.words
      .slice(1)
      .reduce((below, word) => word.eq(0).select(below.add(32), count(word)), count(this.word(0)));
  }

  /** By a constant; a negative count shifts right. */
  shift(count: number): Wide {
    const [whole, part] = [count >> 5, count & 31];
    return this.#map((_, at) => {
      const moved = this.word(at - whole).shl(part);
      return part === 0 ? moved : moved.or(this.word(at - whole - 1).shr(32 - part));
    });
  }

  /** The count is below the width. */
  shl(count: Word): Wide {
    const moved = this.#steps().reduce<Wide>(
      (value, step) => value.unless(count.and(32 * step).ne(0), value.shift(32 * step)),
      this,
    );
    // Two shifts, since one of 32 is undefined.
    const spill = (word: Word): Word => (isZeroConstant(word) ? word : word.shr(1).shr(count.not()));
    return moved.#map((word, at) => word.shl(count).or(spill(moved.word(at - 1))));
  }

  /** By any count. The lowest bit is set if a set bit was dropped. */
  shrSticky(anyCount: Word): Wide {
    const count = anyCount.min(this.width - 1);
    let lost = this.top.like(0);
    const moved = this.#steps().reduce<Wide>((value, step) => {
      const moves = count.and(32 * step).ne(0);
      lost = lost.or(moves.select(value.slice(0, step).any(), 0));
      return value.unless(moves, value.shift(-32 * step));
    }, this);
    const spill = (word: Word): Word => (isZeroConstant(word) ? word : word.shl(1).shl(count.not()));
    const shifted = moved.#map((word, at) => word.shr(count).or(spill(moved.word(at + 1))));
    return shifted.sticky(lost.or(spill(moved.word(0))));
  }

  /** The whole-word moves of a barrel shifter. With the longest first, unused words cost least. */
  #steps(): number[] {
    return [32, 16, 8, 4, 2, 1].filter((step) => step < this.words.length);
  }

  #map(make: (word: Word, at: number) => Word): Wide {
    return new Wide(this.words.map(make));
  }

  #ripple(other: Wide, combine: typeof addWords): Wide {
    let carry = this.top.like(0);
    return this.#map((word, at) => {
      const [partial, first] = combine(word, other.word(at));
      const [result, second] = combine(partial, carry);
      carry = first.or(second);
      return result;
    });
  }
}
