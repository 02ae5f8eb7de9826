import { tune, type TuneTrial } from "@samebit/core";
import { Failure, type Ending } from "../failure.js";
import { defineJob } from "../isolation/job.js";
import { onDevice, onEachDevice, type DeviceInput, type SpeedOptions } from "../speed/devices.js";
import { threeDigits } from "../speed/measure.js";
import { chooseShapes } from "../speed/shapes.js";
import { note, printJson } from "../terminal/output.js";
import { printTable } from "../terminal/table.js";

const job = defineJob(import.meta.url, (input: DeviceInput, { backends, progress }) =>
  onDevice(input, backends, (runtime) => {
    const { dtype } = input.options;
    return tune(runtime, {
      products: input.shapes
        .filter((shape) => shape.operation === "matmul")
        .map(({ m, n, k, transposeA, transposeB }) => ({ m, n, k, transposeA, transposeB, dtype })),
      onProgress: ({ done, total, variant }) => progress(`trying ${variant} (${done + 1} of ${total})`),
    });
  }),
);
export default job;

const timeOf = (trial: TuneTrial | undefined): number | undefined =>
  trial?.outcome === "timed" ? threeDigits(trial.timeMs) : undefined;

export async function tuneCommand(texts: readonly string[], options: SpeedOptions): Promise<Ending> {
  const shapes = chooseShapes(texts, options.suite);
  const other = shapes.find(({ operation, text }) => operation !== "matmul" && texts.includes(text));
  if (other) throw new Failure(`"${other.text}": only products are tuned`);
  const { ending, ...report } = await onEachDevice(job, shapes, options);
  const results = report.devices.flatMap(({ device, results }) =>
    results.map((result) => ({ device, ...result })),
  );

  for (const { device, shapeClass, trials } of results) {
    for (const trial of trials) {
      const why = trial.outcome === "failed" ? trial.reason : "its result was wrong";
      if (["failed", "wrong"].includes(trial.outcome))
        note(`${device}: ${shapeClass}: passed over ${trial.variant}: ${why}`);
    }
  }
  if (options.json) printJson(report);
  else if (results.length > 0) {
    printTable({
      header: ["device", "shape class", "tried", "default ms", "winner ms", "winner"],
      rows: results.map(({ device, shapeClass, defaultVariant, trials }) => [
        device,
        shapeClass,
        trials.length,
        timeOf(trials.find(({ variant }) => variant === defaultVariant)),
        timeOf(trials[0]),
        trials[0]?.variant,
      ]),
    });
  }
  if (results.some(({ stored }) => !stored))
    throw new Failure("the disk cache is off or cannot be written, so the winners were not kept");
  return ending;
}
