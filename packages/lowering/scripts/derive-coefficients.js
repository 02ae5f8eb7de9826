// Prints src/math/coefficients.ts. Each polynomial interpolates its function at Chebyshev nodes. Its
// coefficients are rounded from the constant term up, and the later ones are fitted again after each, so
// that they absorb the rounding. The output defines results that users keep digests of.

import { atan2, atanh, cos, div, erf, exp, fromNumber, LN2, log, mul, ONE, PI, PLACES } from "./precise.js";
import { scaledErfc, sin, toNumber } from "./precise.js";

/** The lowest coefficient of the polynomial through the points: its value at zero, by Neville's scheme. */
function constantTerm(xs, ys) {
  let column = ys;
  for (let span = 1; span < xs.length; span++) {
    const before = column;
    column = before
      .slice(1)
      .map((next, at) => div(mul(xs[at + span], before[at]) - mul(xs[at], next), xs[at + span] - xs[at]));
  }
  return column[0];
}

function fit(target, [low, high], terms, bits) {
  const [middle, radius] = [fromNumber((low + high) / 2), fromNumber((high - low) / 2)];
  const nodes = Array.from({ length: terms }, (_, at) => {
    // Single precision keeps the nodes short. The nudge keeps the middle one off zero.
    const node = middle + mul(radius, cos((PI * BigInt(2 * at + 1)) / BigInt(2 * terms))) + (ONE >> 30n);
    return fromNumber(toNumber(node, 24));
  });
  let points = nodes.map((x) => [x, target(x)]).sort(([a], [b]) => (a * a < b * b ? -1 : 1));
  const coefficients = [];
  while (points.length > 0) {
    const xs = points.map(([x]) => x);
    const ys = points.map(([, y]) => y);
    const rounded = toNumber(constantTerm(xs, ys), bits);
    coefficients.push(rounded);
    // The node nearest zero is given up, since only the coefficient just fixed has any say there.
    points = points.slice(1).map(([x, y]) => [x, div(y - fromNumber(rounded), x)]);
  }
  return coefficients;
}

/** A constant as a sum of numbers with these many bits. */
function split(constant, widths) {
  let rest = constant;
  return widths.map((bits) => {
    const part = toNumber(rest, bits);
    rest -= fromNumber(part);
    return part;
  });
}

/** Makes a function of x² from one of x. */
function ofSquare(target) {
  return (square) => target(exp(log(square) / 2n), square);
}

function derive({ bits, exponentBits, terms, erfcLimit, erfcPole }) {
  const pole = fromNumber(erfcPole);
  const centre = 0.375;
  const tail = (t) => {
    const q = t + fromNumber(centre);
    const a = div(mul(pole, q), ONE - q);
    return mul(a + pole, scaledErfc(a));
  };
  const quadrant = [0, 0.82 ** 2];
  const exponential = [(r) => div(exp(r) - ONE - r, mul(r, r)), [-0.3466, 0.3466]];
  const targets = {
    exp: exponential,
    log: [(f) => div(log(ONE + f) - f, mul(f, f)), [-0.2929, 0.4143]],
    sin: [ofSquare((r, s) => div(sin(r) - r, mul(r, s))), quadrant],
    cos: [ofSquare((r, s) => div(cos(r) - ONE + s / 2n, mul(s, s))), quadrant],
    erf: [ofSquare((a) => div(erf(a), a) - ONE), [0, 1]],
    fineExp: exponential,
    atanh: [ofSquare((r, s) => div(div(atanh(r) - r, mul(r, s)) - ONE / 3n, s)), [0, 0.02944]],
    atan: [ofSquare((r, s) => div(atan2(r, ONE) - r, mul(r, s))), [0, 1]],
  };
  const tailRange = [-centre, erfcLimit / (erfcLimit + erfcPole) - centre];
  return {
    ln2: split(LN2, [bits - exponentBits, bits]),
    halfPi: split(PI / 2n, [bits, bits, bits]),
    third: split(ONE / 3n, [bits, bits]),
    ...Object.fromEntries(
      Object.entries(targets).map(([name, [target, range]]) => [name, fit(target, range, terms[name], bits)]),
    ),
    erfc: { limit: erfcLimit, pole: erfcPole, centre, series: fit(tail, tailRange, terms.erfc, bits) },
  };
}

const coefficients = {
  f32: derive({
    bits: 24,
    exponentBits: 8,
    terms: { exp: 5, log: 9, sin: 4, cos: 3, erf: 7, erfc: 10, fineExp: 6, atanh: 3, atan: 9 },
    erfcLimit: 10.125,
    erfcPole: 2,
  }),
  f64: derive({
    bits: 53,
    exponentBits: 11,
    terms: { exp: 11, log: 21, sin: 7, cos: 6, erf: 13, erfc: 23, fineExp: 11, atanh: 8, atan: 21 },
    erfcLimit: 27.25,
    erfcPole: 3,
  }),
};

const fraction = (x, bits) => `{ bits: ${bits}, value: 0x${(x >> (PLACES - BigInt(bits))).toString(16)}n }`;

process.stdout
  .write(`// Made by scripts/derive-coefficients.js. These numbers define results, so they never change.
//
// ln2, halfPi and third are sums. Each polynomial P starts with its constant term:
//   exp r = 1 + r + r²·P(r)     log(1 + f) = f + f²·P(f)          erf a = a + a·P(a²)
//   sin r = r + r³·P(r²)        cos r = 1 − r²/2 + r⁴·P(r²)
//   atan r = r + r³·P(r²)       atanh r = r + r³/3 + r⁵·P(r²)     fineExp is as exp
//   erfc a = exp(−a²)·u·P(a·u − centre), where u = 1 / (a + pole), and a is at most the limit

export const coefficients = ${JSON.stringify(coefficients)} as const;

/** The first bits after the point. */
export const TWO_OVER_PI = ${fraction(div(2n * ONE, PI), 1216)} as const;
export const QUARTER_PI = ${fraction(PI / 4n, 64)} as const;
`);
