// Real functions in BigInt fixed point, from their series. They are slow, and good to far more places than
// any float has, so they serve both to derive the polynomials and to judge them.

export const PLACES = 2400n;
export const ONE = 1n << PLACES;

export const abs = (x) => (x < 0n ? -x : x);
export const mul = (a, b) => (a * b) >> PLACES;
export const div = (a, b) => (a << PLACES) / b;
const bitLength = (x) => abs(x).toString(2).length;

/** Exact, for any finite number. */
export function fromNumber(value) {
  const bits = new BigUint64Array(Float64Array.of(Math.abs(value)).buffer)[0];
  const exponent = bits >> 52n;
  const significand = exponent === 0n ? bits << 1n : BigInt.asUintN(52, bits) | (1n << 52n);
  return BigInt(Math.sign(value)) * (significand << (exponent - 1075n + PLACES));
}

/** The nearest number with this many significant bits. It must be normal. */
export function toNumber(x, bits = 53) {
  const dropped = bitLength(x) - bits;
  const kept = ((abs(x) >> BigInt(dropped - 1)) + 1n) >> 1n;
  return Number(x < 0n ? -kept : kept) * 2 ** (dropped - Number(PLACES));
}

/** Adds `first` and the terms after it, until they are `bits` below it. */
function series(first, next, bits = 260n) {
  const negligible = abs(first) >> bits;
  let sum = 0n;
  for (let term = first, n = 1n; abs(term) > negligible + 1n; term = next(term, n++)) sum += term;
  return sum;
}

/** Σ x · ratio^n / (2n + 1): atanh x for a ratio of x², and atan x for −x². */
const oddPowers = (x, ratio, bits) =>
  series(x, (term, n) => (mul(term, ratio) * (2n * n - 1n)) / (2n * n + 1n), bits);
const arccot = (n) => oddPowers(ONE / n, -ONE / (n * n), PLACES);

export const PI = 16n * arccot(5n) - 4n * arccot(239n);
export const LN2 = 2n * oddPowers(ONE / 3n, ONE / 9n, PLACES);

function sqrt(x) {
  let root = x + ONE;
  for (let step = 0; step < 16; step++) root = (root + div(x, root)) >> 1n;
  return root;
}
const ROOT_PI = sqrt(PI);

/** Arguments are held to ±1,000, which is past the range of every float. */
export function exp(x) {
  const held = abs(x) > 1000n * ONE ? (x / abs(x)) * 1000n * ONE : x;
  const [n, r] = [held / LN2, held % LN2];
  return series(ONE, (term, k) => mul(term, r) / k) << n;
}

export function log(x) {
  const n = BigInt(bitLength((x * 3n) >> 1n)) - PLACES - 1n;
  const s = div((x >> n) - ONE, (x >> n) + ONE);
  return n * LN2 + 2n * oddPowers(s, mul(s, s));
}

export const expm1 = (x) => (abs(x) < ONE ? series(x, (term, k) => mul(term, x) / (k + 1n)) : exp(x) - ONE);
export const log1p = (x) => log(ONE + x);

/** A negative x needs a whole y. */
export function pow(x, y) {
  const size = exp(mul(y, log(abs(x))));
  return x < 0n && (y / ONE) % 2n !== 0n ? -size : size;
}

export const atanh = (x) => oddPowers(x, mul(x, x));

function sinh(x) {
  const square = mul(x, x);
  return series(x, (term, n) => mul(term, square) / (2n * n * (2n * n + 1n)));
}

export function tanh(x) {
  if (abs(x) < ONE) return div(2n * sinh(x), exp(x) + exp(-x));
  return ONE - div(2n * ONE, exp(2n * x) + ONE);
}

export function sin(x) {
  const halfTurns = (abs(x) + PI / 2n) / PI;
  const r = abs(x) - halfTurns * PI;
  const square = mul(r, r);
  const value = series(r, (term, n) => -mul(term, square) / (2n * n * (2n * n + 1n)));
  return x < 0n === (halfTurns % 2n === 1n) ? value : -value;
}

export const cos = (x) => sin(x + PI / 2n);
export const tan = (x) => div(sin(x), cos(x));

export function atan2(y, x) {
  if (y < 0n) return -atan2(-y, x);
  if (x < 0n) return PI - atan2(y, -x);
  if (2n * y > x) return PI / 4n + atan2(y - x, y + x);
  const ratio = div(y, x);
  return oddPowers(ratio, -mul(ratio, ratio));
}

/** exp(x²) · erfc x, for x ≥ 0. Past 5 it is Laplace's continued fraction. */
export function scaledErfc(x) {
  if (x < 5n * ONE) return exp(mul(x, x)) - scaledErf(x);
  let denominator = x;
  for (let n = 100n; n > 0n; n--) denominator = x + div((n * ONE) / 2n, denominator);
  return div(ONE, mul(denominator, ROOT_PI));
}

function scaledErf(x) {
  const square = mul(x, x);
  const sum = series(x, (term, n) => (2n * mul(term, square)) / (2n * n + 1n));
  return div(2n * sum, ROOT_PI);
}

export const erfc = (x) => (x < 0n ? 2n * ONE - erfc(-x) : mul(exp(-mul(x, x)), scaledErfc(x)));
export const erf = (x) => (abs(x) < ONE ? mul(exp(-mul(x, x)), scaledErf(x)) : ONE - erfc(x));

/** How far `value` is from `exact`, in units of the last place that `exact` has in f32 or f64. */
export function ulpError(value, exact, type) {
  const [bits, bias] = type === "f32" ? [24n, 127n] : [53n, 1023n];
  const overflow = ONE << (bias + 1n);
  const hold = (x) => (abs(x) > overflow ? (x / abs(x)) * overflow : x);
  if (Number.isNaN(value)) return Infinity;
  const got = Number.isFinite(value) ? fromNumber(value) : BigInt(Math.sign(value)) * overflow;
  const place = BigInt(Math.max(bitLength(hold(exact)), Number(PLACES - bias) + 2)) - bits;
  return Number((abs(got - hold(exact)) << 20n) >> place) / 2 ** 20;
}
