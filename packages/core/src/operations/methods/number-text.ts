// Elements as NumPy prints them by default: the fewest digits that tell a value from its neighbours in its type, at
// most eight after the point, and one width for all.

import { fitNumber, type DType } from "../../memory/host-data.js";

const MAX_DECIMALS = 8;

/** The size from which each float type is shown with an exponent: in an array, and alone. */
const LARGE: Partial<Record<DType, readonly [inArray: number, alone: number]>> = {
  f64: [1e8, 1e16],
  f32: [1e6, 1e6],
  f16: [1e3, 1e3],
  bf16: [1e3, 1e3],
};

/** `digits` has its point after the first. */
interface Decimal {
  readonly sign: string;
  readonly digits: string;
  readonly exponent: number;
}

/** Rounds to `count` digits with ties to even, where `toExponential` alone would round them away from zero. */
function rounded(value: number, count: number): Decimal {
  const exact = Math.abs(value).toExponential(100);
  const staysEven = /^[02468]50*e/.test(exact.replace(".", "").slice(count - 1));
  const [digits = "", exponent] = (staysEven ? exact : Math.abs(value).toExponential(count - 1)).split("e");
  const sign = value < 0 || Object.is(value, -0) ? "-" : "";
  return { sign, digits: digits.replace(".", "").slice(0, count), exponent: Number(exponent) };
}

const trimmed = (decimal: Decimal): Decimal => ({
  ...decimal,
  digits: decimal.digits.replace(/(?<=.)0+$/, ""),
});

/** `limit` gives the most digits for a value's exponent. */
function shortest(dtype: DType, value: number, limit: (exponent: number) => number): Decimal {
  const most = limit(rounded(value, 100).exponent);
  for (let count = 1; ; count++) {
    const decimal = rounded(value, count);
    const read = fitNumber("format", dtype, Number(`0.${decimal.digits}e${decimal.exponent + 1}`));
    if (count >= most || read === Math.abs(value)) return trimmed(decimal);
  }
}

function positional({ sign, digits, exponent }: Decimal): [whole: string, fraction: string] {
  if (exponent < 0) return [`${sign}0`, "0".repeat(-exponent - 1) + digits];
  return [sign + digits.slice(0, exponent + 1).padEnd(exponent + 1, "0"), digits.slice(exponent + 1)];
}

const exponentText = ({ exponent }: Decimal, width: number): string =>
  `e${exponent < 0 ? "-" : "+"}${String(Math.abs(exponent)).padStart(Math.max(width, 2), "0")}`;

const specialText = (value: number): string => (value > 0 ? "inf" : value < 0 ? "-inf" : "nan");

const widest = (texts: readonly string[]): number =>
  texts.reduce((most, { length }) => Math.max(most, length), 0);

function scientificTexts(dtype: DType, values: readonly number[]): string[] {
  const least = values.map((value) => shortest(dtype, value, () => MAX_DECIMALS + 1));
  const count = widest(least.map(({ digits }) => digits));
  const width = widest(least.map(({ exponent }) => String(Math.abs(exponent))));
  return values.map((value) => {
    const decimal = rounded(value, count);
    return `${decimal.sign}${decimal.digits.replace(/./, "$&.")}${exponentText(decimal, width)}`;
  });
}

function positionalTexts(dtype: DType, values: readonly number[]): string[] {
  const parts = values.map((value) =>
    positional(shortest(dtype, value, (exponent) => exponent + 1 + MAX_DECIMALS)),
  );
  const width = widest(parts.map(([, fraction]) => fraction));
  return parts.map(([whole, fraction]) => `${whole}.${fraction.padEnd(width)}`);
}

function floatTexts(dtype: DType, values: readonly number[], large: number): string[] {
  const finite = values.filter(Number.isFinite);
  const sizes = finite.filter((value) => value !== 0).map(Math.abs);
  const most = sizes.reduce((a, b) => Math.max(a, b), 0);
  const least = sizes.reduce((a, b) => Math.min(a, b), Infinity);
  const fit = (value: number): number => fitNumber("format", dtype, value);
  const isScientific = most >= large || least < fit(1e-4) || fit(most / least) > 1000;
  const texts = (isScientific ? scientificTexts : positionalTexts)(dtype, finite);
  let at = 0;
  return values.map((value) => (Number.isFinite(value) ? (texts[at++] ?? "") : specialText(value)));
}

export function formatElements(dtype: DType, values: readonly number[]): string[] {
  if (dtype === "bool") return values.map((value) => (value ? " True" : "False"));
  const large = LARGE[dtype];
  const texts = large ? floatTexts(dtype, values, large[0]) : values.map(String);
  const width = widest(texts);
  return texts.map((text) => text.padStart(width));
}

export function formatScalar(dtype: DType, value: number): string {
  if (dtype === "bool") return value ? "True" : "False";
  const large = LARGE[dtype];
  if (!large) return String(value);
  if (!Number.isFinite(value)) return specialText(value);
  const decimal = shortest(dtype, value, () => 17);
  if (value !== 0 && (Math.abs(value) >= large[1] || Math.abs(value) < 1e-4))
    return `${decimal.sign}${decimal.digits.replace(/^.(?=.)/, "$&.")}${exponentText(decimal, 2)}`;
  const [whole, fraction] = positional(decimal);
  return `${whole}.${fraction || "0"}`;
}
