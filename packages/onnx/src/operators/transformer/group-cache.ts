// GroupQueryAttention's cache. Each sequence has its own length, which only the device knows.

import { arange, concat, failIf, pad, reshape, takeAlongAxis, where } from "@samebit/core";
import type { Tensor } from "@samebit/core";
import { invalidInput } from "../../errors.js";
import { checkShape, type Floats, type Indices } from "./inputs.js";

export interface CacheSizes {
  readonly batch: number;
  /** The new tokens of each sequence. */
  readonly tokens: number;
  /** The rows of the past cache, used or not. */
  readonly pastRows: number;
  /** The longest sequence, with its new tokens. */
  readonly total: number;
  /** Those that the rotary tables have. */
  readonly positions: number;
}

/** A run of the present cache's rows. Both tensors are `[batch, 1, rows, 1]`. */
interface Stretch {
  readonly isPast: Tensor<"bool"> | undefined;
  /** Which new token belongs in each row. Where none does, it is past the last. */
  readonly token: Indices;
  readonly isNew: Tensor<"bool">;
}

/** Where the new tokens go. */
export interface Placement extends CacheSizes {
  /** `[batch]`: each sequence's keys, with the new ones. */
  readonly lengths: Indices;
  /** `[batch]`: the first new token's place. A prompt has none: it starts at 0, and may be padded at its end. */
  readonly starts: Indices | undefined;
  readonly stretches: readonly Stretch[];
}

/** `lastPlaces` are the lengths less one, as the operator takes them. */
export function placeTokens(lastPlaces: Indices, sizes: CacheSizes): Placement {
  const { batch, tokens, pastRows, total, positions } = sizes;
  if (lastPlaces.size !== batch) throw invalidInput(`there must be a length for each of ${batch} sequences`);
  if (total < tokens || total > pastRows + tokens)
    throw invalidInput(
      `a cache of ${pastRows} and ${tokens} new tokens cannot make a total length of ${total}`,
    );
  if (total > positions)
    throw invalidInput(`the total length is ${total}, and the model has ${positions} positions`);
  const [isPrompt, rows] = [total === tokens, Math.max(total, pastRows)];
  const given = reshape(lastPlaces, [batch]).add(1);
  const [least, most] = [isPrompt ? 0 : tokens, total];
  const lengths = failIf(given, given.lt(least).or(given.gt(most)), ([at = 0]) =>
    invalidInput(`the length of sequence ${at} must be from ${least} to ${most}`),
  );
  if (isPrompt) return { ...sizes, lengths, starts: undefined, stretches: [] };

  const starts = lengths.sub(tokens);
  function stretch(start: number, end: number): Stretch {
    const places = reshape(arange(lengths.runtime, { start, end }), [end - start, 1]);
    const token = places.sub(reshape(starts, [batch, 1, 1, 1]));
    const isPast = token.lt(0);
    return {
      isPast: start === 0 ? isPast : undefined,
      token: where(isPast, tokens, token),
      isNew: token.eq(0),
    };
  }
  const stretches = [stretch(0, pastRows), ...(rows > pastRows ? [stretch(pastRows, rows)] : [])];
  return { ...sizes, lengths, starts, stretches };
}

/** The past rows within each sequence's length, then its new ones, and then zeros. */
export function presentOf(past: Floats | undefined, fresh: Floats, placement: Placement): Floats {
  const { tokens, pastRows, starts, stretches } = placement;
  if (past) checkShape("the past cache", past, fresh.shape.with(2, pastRows));
  if (!past || !starts)
    return pastRows > tokens
      ? pad(fresh, [
          [0, 0],
          [0, 0],
          [0, pastRows - tokens],
          [0, 0],
        ])
      : fresh;
  const parts = stretches.map(({ isPast, token, isNew }) => {
    const placed =
      tokens === 1 ? where(isNew, fresh, 0) : takeAlongAxis(fresh, token, { axis: 2, outOfRange: "zero" });
    return isPast ? where(isPast, past, placed) : placed;
  });
  return concat(parts, 2);
}
