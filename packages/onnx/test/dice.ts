// Small inputs for tests, seeded or written out.

import { host } from "./build.js";

export const countOf = (shape) => shape.reduce((count, length) => count * length, 1);

export function dice(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b9);
  function random() {
    state = (state + 0x6d2b79f5) | 0;
    const mixed = Math.imul(state ^ (state >>> 15), 0x85ebca6b);
    return (Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35) >>> 8) / 2 ** 24;
  }
  const between = (least, most) => least + Math.floor(random() * (most - least + 1));
  const fill = (type, shape, value) => host(type, shape, Array.from({ length: countOf(shape) }, value));
  return {
    between,
    oneOf: (...values) => values[between(0, values.length - 1)],
    list: (count, least, most) => Array.from({ length: count }, () => between(least, most)),
    floats: (shape, least = -1, most = 1) => fill("f32", shape, () => least + random() * (most - least)),
    whole: (type, shape, least, most) => fill(type, shape, () => between(least, most)),
  };
}

export const ints = (...values) => host("i64", [values.length], values);
export const reals = (...values) => host("f32", [values.length], values);
export const scalar = (type, value) => host(type, [], [value]);
