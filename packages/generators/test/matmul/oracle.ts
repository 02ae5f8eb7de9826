// The definition of the product in plain JavaScript. It shares no code with the IR's table of operations.

const pair = new DataView(new ArrayBuffer(8));

/** The product of two f32 is exact in f64. The sum is rounded to odd, so that rounding it again is harmless. */
function fma32(a, b, c) {
  const product = a * b;
  const sum = product + c;
  if (!Number.isFinite(sum)) return sum;
  pair.setFloat64(0, sum);
  const mayTie = (pair.getUint32(4) & 0x0fffffff) === 0;
  if (!mayTie) return Math.fround(sum);
  const part = sum - product;
  const error = product - (sum - part) + (c - part);
  if (error === 0) return Math.fround(sum);
  pair.setBigUint64(0, pair.getBigUint64(0) + (error > 0 === sum > 0 ? 1n : -1n));
  return Math.fround(pair.getFloat64(0));
}

/** In exact integers, for operands that are multiples of 2^-100 and far from overflow. */
function fma64(a, b, c) {
  return Number(BigInt(a * 2 ** 100) * BigInt(b * 2 ** 100) + BigInt(c * 2 ** 200)) / 2 ** 200;
}

const wrapping = { step: (a, b, c) => (Math.imul(a, b) + c) | 0, add: (a, b) => (a + b) | 0 };
const single = { step: fma32, add: (a, b) => Math.fround(a + b), Sums: Float32Array };

function fromHalf(bits) {
  const [exponent, fraction] = [(bits >> 10) & 31, bits & 1023];
  const size = exponent === 0 ? fraction * 2 ** -24 : (1024 + fraction) * 2 ** (exponent - 25);
  return bits & 0x8000 ? -size : size;
}

const same = (value) => value;
const word = (random) => Math.floor(random() * 2 ** 32);
const sign = (random) => (random() < 0.5 ? 0x8000 : 0);

/** How each type is stored, drawn at random, read and summed. */
export const TYPES = {
  f32: { ...single, Stored: Float32Array, value: same, draw: (r) => (r() - 0.5) * 2 ** Math.floor(r() * 6) },
  f16: {
    ...single,
    Stored: Uint16Array,
    value: fromHalf,
    draw: (r) => sign(r) | (0x3000 + (word(r) % 0x1400)),
  },
  bf16: {
    ...single,
    Stored: Uint16Array,
    value: (bits) => new Float32Array(Uint32Array.of(bits << 16).buffer)[0],
    draw: (r) => sign(r) | (0x3c00 + (word(r) % 0x500)),
  },
  f64: {
    step: fma64,
    add: (a, b) => a + b,
    Sums: Float64Array,
    Stored: Float64Array,
    value: same,
    draw: (r) => r() - 0.5 + r() * 2 ** -32,
  },
  i8: { ...wrapping, Sums: Int32Array, Stored: Int8Array, value: same, draw: word },
  i32: { ...wrapping, Sums: Int32Array, Stored: Int32Array, value: same, draw: word },
  u32: { ...wrapping, Sums: Uint32Array, Stored: Uint32Array, value: same, draw: word },
};

/** Uniform in [0, 1), by xorshift. */
export function seeded(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1) | 1;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
}

/** The offset of each index of the leading axes, in row-major order. */
export function offsetsOf({ shape, strides, offset }, axes = shape.length) {
  let offsets = [offset];
  for (let axis = 0; axis < axes; axis++)
    offsets = offsets.flatMap((first) =>
      Array.from({ length: shape[axis] }, (_, at) => first + at * strides[axis]),
    );
  return offsets;
}

/** Calls `dot(k, a(i), b(i))` for each output of `[...batch, m, k] · [...batch, k, n]`, in row-major order. */
export function eachOutput(a, b, dot) {
  const { value } = TYPES[a.view.type];
  const [left, right] = [a, b].map(({ data }) => Float64Array.from(data, value));
  const [m, k] = a.view.shape.slice(-2);
  const [[aRow, aInner], [bInner, bColumn]] = [a, b].map(({ view }) => view.strides.slice(-2));
  const [aFirsts, bFirsts] = [a, b].map(({ view }) => offsetsOf(view, view.shape.length - 2));
  const results = [];
  for (const [batch, aFirst] of aFirsts.entries()) {
    for (let row = 0; row < m; row++) {
      for (let column = 0; column < b.view.shape.at(-1); column++) {
        const [x, y] = [aFirst + row * aRow, bFirsts[batch] + column * bColumn];
        results.push(
          dot(
            k,
            (at) => left[x + at * aInner],
            (at) => right[y + at * bInner],
          ),
        );
      }
    }
  }
  return results;
}

/** The options describe wrong orders, which the tests must be able to tell from the right one. */
export function referenceProduct(a, b, { chunkLength = 512, step = TYPES[a.view.type].step } = {}) {
  const { add, Sums } = TYPES[a.view.type];
  const totals = eachOutput(a, b, (k, x, y) => {
    let total = 0;
    for (let start = 0; start < k; start += chunkLength) {
      let sum = 0;
      for (let at = start; at < Math.min(k, start + chunkLength); at++) sum = step(x(at), y(at), sum);
      total = add(total, sum);
    }
    return total;
  });
  return Sums.from(totals);
}

/** The first place where two arrays differ. −0 is not +0, and all NaNs are alike. */
export function difference(actual, expected) {
  if (actual.length !== expected.length) return `${actual.length} elements, not ${expected.length}`;
  const at = expected.findIndex((value, index) => !Object.is(value, actual[index]));
  return at < 0 ? undefined : `element ${at} is ${actual[at]}, not ${expected[at]}`;
}
