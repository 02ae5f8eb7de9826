import type { Ending } from "../failure.js";
import { defineJob } from "../isolation/job.js";
import { onDevice, onEachDevice, type DeviceInput } from "../speed/devices.js";
import { measure, threeDigits, type BenchOptions, type Measurement } from "../speed/measure.js";
import { chooseShapes } from "../speed/shapes.js";
import { print, printJson } from "../terminal/output.js";
import { printTable } from "../terminal/table.js";

const job = defineJob(import.meta.url, (input: DeviceInput<BenchOptions>, { backends, progress }) =>
  onDevice(input, backends, async (runtime) => {
    const results: Measurement[] = [];
    for (const shape of input.shapes)
      results.push(await measure(runtime, shape, input.options, () => progress(`timing ${shape.text}`)));
    return results;
  }),
);
export default job;

export async function benchCommand(texts: readonly string[], options: BenchOptions): Promise<Ending> {
  const { ending, ...report } = await onEachDevice(job, chooseShapes(texts, options.suite), options);
  if (options.json) printJson(report);
  else {
    for (const [at, { device, name, kind, results }] of report.devices.entries()) {
      print(`${at > 0 ? "\n" : ""}${device}: ${name} (${kind}), ${options.dtype}`);
      printTable({
        header: ["shape", "median ms", "spread %", "rate", "unit", "error", "variant"],
        rows: results.map(({ shape, medianMs, spread, rate, unit, error, variant }) => [
          shape,
          threeDigits(medianMs),
          Math.round(100 * spread),
          threeDigits(rate),
          unit,
          error.toExponential(1),
          variant,
        ]),
      });
    }
  }
  return ending;
}
