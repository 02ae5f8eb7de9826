// Seeded arguments that cover each function's whole range, and crowd where its polynomials are used.

/** A linear congruential generator of 64 bits. It gives numbers in [0, 1) with full significands. */
export function randomFrom(seed) {
  let state = BigInt(seed);
  return () => {
    state = BigInt.asUintN(64, state * 6364136223846793005n + 1442695040888963407n);
    return Number(state >> 11n) / 2 ** 53;
  };
}

export const floatArrays = { f32: Float32Array, f64: Float64Array };

/** Where each function is neither constant nor infinite. */
const SPANS = {
  exp: { f32: 104, f64: 746 },
  log: { f32: 4, f64: 4 },
  tanh: { f32: 10, f64: 20 },
  erf: { f32: 4, f64: 6 },
  erfc: { f32: 10.2, f64: 27.4 },
  sin: { f32: 2 ** 21, f64: 2 ** 41 },
  cos: { f32: 2 ** 21, f64: 2 ** 41 },
  expm1: { f32: 89, f64: 710 },
  log1p: { f32: 1, f64: 1 },
  tan: { f32: 2 ** 21, f64: 2 ** 41 },
  atan2: { f32: 4, f64: 4 },
  pow: { f32: 1.5, f64: 1.5 },
};

export const functionNames = Object.keys(SPANS);

/** Whether the function is real and finite there, or overflows. */
export function inDomain(name, x, other = 1) {
  if (!Number.isFinite(x) || !Number.isFinite(other)) return false;
  if (name === "pow") return x > 0 || (x < 0 && Number.isInteger(other));
  if (name === "atan2") return x !== 0;
  return name === "log" ? x > 0 : name !== "log1p" || x > -1;
}

export function samplesFor(name, type, count) {
  const random = randomFrom(count);
  const [least, most] = type === "f32" ? [-149, 127] : [-1074, 1023];
  const kinds = [
    () => (1 + random() * 0.999) * 2 ** (least + Math.floor(random() * (most - least + 1))),
    () => random() * SPANS[name][type],
    () => random() * 2,
    () => (1 + random()) * 2 ** -Math.floor(random() * 30),
    () => (SPANS[name][type] > 1000 ? (Math.ceil(2 ** (random() * 42)) * Math.PI) / 2 : random() * 4),
  ];
  return floatArrays[type].from({ length: count }, (_, at) => {
    const size = kinds[at % kinds.length]();
    return inDomain(name, type === "f32" ? Math.fround(-size) : -size, 0.5) && random() >= 0.5 ? -size : size;
  });
}

/** A second argument for a first: the exponents take the result over its whole range. */
const PARTNERS = {
  atan2: (y, random) =>
    (random() < 0.5 ? -y : y) * (0.5 + random()) * 2 ** Math.round(random() ** 5 * 80 - 1),
  pow: (x, random, type) => ((2 * random() - 1) * SPANS.exp[type]) / (Math.log(x) || 1),
};

/** One column for each of the function's arguments. */
export function columnsFor(name, type, count) {
  const [first, random] = [samplesFor(name, type, count), randomFrom(count + 1)];
  return name in PARTNERS ? [first, first.map((x) => PARTNERS[name](x, random, type))] : [first];
}
