// Prints each function's worst error in ulp: `node scripts/measure-error.js [samples] [f32 stride] [name…]`.
// f64 is sampled against BigInt series. f32 is swept against the f64 functions, whose own error is under a
// hundred-millionth of an f32 ulp; a stride of 1 tries every f32 as the first argument.

import { native } from "@samebit/cpu-native";
import { openDevice, runKernel } from "@samebit/harness";
import { buildKernel } from "@samebit/kernel/internal";
import { lower, probeArithmetic } from "../dist/index.js";
import * as precise from "./precise.js";
import { columnsFor, functionNames, inDomain } from "./samples.js";

const LANES = 8;
const [sampleCount = 50_000, stride = 1] = process.argv.slice(2, 4).map(Number);
const names = process.argv.length > 4 ? process.argv.slice(4) : functionNames;
const { device, capabilities } = await openDevice(native());
const target = { capabilities, arithmetic: await probeArithmetic(device, capabilities) };

/** The others are even or odd by construction, or have no new values below zero. */
const TWO_SIDED = ["exp", "erfc", "expm1", "log1p"];

/** A second argument, from the first and a fraction that differs for each. */
const PARTNERS = {
  atan2: (y, fraction) => y.div(fraction.sub(0.5).mul(4)),
  pow: (x, fraction) => fraction.mul(193).sub(104).div(x.log()),
};

function run(body, arrays, workgroups) {
  const kernel = buildKernel({ name: "error", workgroupSize: 1 }, body);
  const lowered = lower(kernel, target, { math: "strict", subnormals: "exact" });
  return runKernel(device, lowered, { arrays, grid: [workgroups, 1, 1] });
}

async function sampleF64(name) {
  const columns = columnsFor(name, "f64", sampleCount);
  const body = (k) => {
    const arrays = columns.map((_, at) => k.output(`column ${at}`, "f64"));
    k.for(sampleCount, (at) => {
      const [x, ...others] = arrays.map((array) => array.load(at));
      arrays[0].store(at, x.apply(name, others));
    });
  };
  const [results] = await run(body, columns, 1);
  return results.reduce((worst, result, at) => {
    const row = columns.map((column) => column[at]);
    if (!inDomain(name, ...row)) return worst;
    return Math.max(worst, precise.ulpError(result, precise[name](...row.map(precise.fromNumber)), "f64"));
  }, 0);
}

async function sweepF32(name) {
  const [workgroups, span] = [TWO_SIDED.includes(name) ? 2 ** 10 : 2 ** 9, 2 ** 22];
  const body = (k) => {
    const worst = k.variable(k.f64(0).splat(LANES));
    const lanes = k.vector(Array.from({ length: LANES }, (_, lane) => k.u32(lane * stride)));
    k.for({ end: span, step: LANES * stride }, (at) => {
      const bits = lanes.add(k.workgroupId.x.mul(span).add(at));
      const x = bits.bitcast("f32");
      const fraction = bits.mul(0x9e3779b1).shr(9).or(0x3f800000).bitcast("f32").sub(1);
      const others = name in PARTNERS ? [PARTNERS[name](x, fraction)] : [];
      const wide = others.map((other) => other.cast("f64"));
      const held = (y) => y.min(2 ** 128).max(-(2 ** 128));
      const [got, exact] = [held(x.apply(name, others).cast("f64")), held(x.cast("f64").apply(name, wide))];
      const binade = exact
        .abs()
        .max(2 ** -126)
        .apply("highWord")
        .and(0x7ff00000);
      const error = got
        .sub(exact)
        .abs()
        .mul(2 ** 23)
        .div(k.u32(0).apply("fromWords", [binade]));
      worst.set(worst.get().max(got.isNaN().and(exact.isNaN()).select(0, error)));
    });
    k.output("worst", "f64").store(k.workgroupId.x.mul(LANES), worst.get());
  };
  const [errors] = await run(body, [new Float64Array(LANES * workgroups)], workgroups);
  return Math.max(...errors);
}

const roundedUp = (error) => (Math.ceil(error * 100) / 100).toFixed(2);
for (const name of names) {
  const [f32, f64] = [await sweepF32(name), await sampleF64(name)];
  process.stdout.write(`| \`${name}\` | ${roundedUp(f32)} | ${roundedUp(f64)} |\n`);
}
await device.close();
