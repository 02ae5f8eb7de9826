// Prints each function's worst error in ulp: `node scripts/measure-error.js [samples] [f32 stride]`.
// f64 is sampled against BigInt series. f32 is swept on an OpenCL device against the f64 functions, whose own
// error is under a hundred-millionth of an f32 ulp; a stride of 1 tries every f32.

import { openDevice, runKernel } from "@samebit/harness";
import { buildKernel } from "@samebit/kernel/internal";
import { opencl } from "@samebit/opencl-ffi";
import { lower, probeArithmetic } from "../dist/index.js";
import * as precise from "./precise.js";
import { functionNames, samplesFor } from "./samples.js";

const LANES = 8;
const [sampleCount = 50_000, stride = 1] = process.argv.slice(2).map(Number);
const { device, capabilities } = await openDevice(opencl());
const target = { capabilities, arithmetic: await probeArithmetic(device, capabilities) };

function run(body, arrays, workgroups) {
  const kernel = buildKernel({ name: "error", workgroupSize: 1 }, body);
  const lowered = lower(kernel, target, { math: "strict", subnormals: "exact" });
  return runKernel(device, lowered, { arrays, grid: [workgroups, 1, 1] });
}

async function sampleF64(name) {
  const xs = samplesFor(name, "f64", sampleCount);
  const body = (k) => {
    const cells = k.output("cells", "f64");
    k.for(xs.length, (at) => cells.store(at, cells.load(at).apply(name)));
  };
  const [ys] = await run(body, [xs], 1);
  const error = (at) => precise.ulpError(ys[at], precise[name](precise.fromNumber(xs[at])), "f64");
  return xs.reduce((worst, _, at) => Math.max(worst, error(at)), 0);
}

async function sweepF32(name) {
  // The others are even or odd by construction, or NaN below zero.
  const signs = name === "exp" || name === "erfc" ? 2 : 1;
  const [workgroups, span] = [signs * 2 ** 9, 2 ** 22];
  const body = (k) => {
    const worst = k.variable(k.f64(0).splat(LANES));
    const lanes = k.vector(Array.from({ length: LANES }, (_, lane) => k.u32(lane * stride)));
    k.for({ end: span, step: LANES * stride }, (at) => {
      const x = lanes.add(k.workgroupId.x.mul(span).add(at)).bitcast("f32");
      const held = (y) => y.min(2 ** 128).max(-(2 ** 128));
      const [got, exact] = [held(x.apply(name).cast("f64")), held(x.cast("f64").apply(name))];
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
for (const name of functionNames) {
  const [f32, f64] = [await sweepF32(name), await sampleF64(name)];
  process.stdout.write(`| \`${name}\` | ${roundedUp(f32)} | ${roundedUp(f64)} |\n`);
}
await device.close();
