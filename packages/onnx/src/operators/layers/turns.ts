// `Math.cos` differs between engines. These use only correctly rounded steps, and are exact at every quarter turn.

/** `1 − x²/(k(k + 1)) · (1 − x²/((k + 2)(k + 3)) · …)` from `k = first`. Up to π/4, later terms are below 2⁻⁶⁰. */
function series(x: number, first: 1 | 2): number {
  let value = 1;
  for (let k = first + 16; k >= first; k -= 2) value = 1 - (value * (x * x)) / (k * (k + 1));
  return value;
}

/** The cosine of `count / parts` turns, for whole numbers. */
export function cosTurns(count: number, parts: number): number {
  const within = Math.abs(count) % parts;
  // In eighths of a part, so that every reduction is exact.
  const half = 8 * Math.min(within, parts - within);
  const quarter = Math.min(half, 4 * parts - half);
  const radians = (eighths: number): number => (Math.PI * eighths) / (4 * parts);
  const rest = radians(2 * parts - quarter);
  const size = quarter <= parts ? series(radians(quarter), 1) : rest * series(rest, 2);
  return half > 2 * parts ? -size : size;
}

export const sinTurns = (count: number, parts: number): number => cosTurns(4 * count - parts, 4 * parts);
