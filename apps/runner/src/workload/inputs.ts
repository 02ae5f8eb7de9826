// Makes a case's inputs on a device. No grant applies here, so every device starts from the same bits.

import { add, cast, floor, full, multiply, randomNormal, randomUniform } from "@samebit/core";
import type { FloatDType, Runtime, Tensor } from "@samebit/core";
import type { Matrix, Remedies } from "@samebit/matrix-files";
import { Failure } from "../failure.js";
import { load, readOptionsOf, upload } from "../matrices.js";
import { flatten } from "./inline-values.js";
import type { Input } from "./workload.js";

const KEYS: Remedies = {
  header: "header: true",
  noHeader: "header: false",
  index: "index: true",
  columns: "columns: [NAME, …]",
  decimal: 'decimal: "." or ","',
};

/** Reads each file once, however many cases use it. */
export class InputFiles {
  readonly #matrices = new Map<string, Promise<Matrix>>();
  readonly #tell: ((notice: string) => void) | undefined;

  constructor(tell?: (notice: string) => void) {
    this.#tell = tell;
  }

  read(file: string, input: Input): Promise<Matrix> {
    const key = JSON.stringify([file, readOptionsOf(input)]);
    const matrix = this.#matrices.get(key) ?? load(file, input, KEYS, this.#tell);
    this.#matrices.set(key, matrix);
    return matrix;
  }
}

function randomIntegers(runtime: Runtime, input: Input): Tensor {
  const { shape = [], seed = 0, dtype = "i32", low = 0, high = dtype === "bool" ? 2 : 10 } = input;
  if (high <= low) throw new Failure(`no integer is at least ${low} and below ${high}`);
  return runtime.scope(() => {
    // A cast would saturate, where this refuses a bound that the type cannot hold.
    if (dtype !== "bool") for (const bound of [low, high - 1]) full(runtime, [0], bound, { dtype });
    return cast(add(floor(multiply(randomUniform(runtime, shape, { seed }), high - low)), low), dtype);
  });
}

/** An input that is not a file. */
export function generate(runtime: Runtime, input: Input): Tensor {
  const { random, values = [], variables = {}, shape = [], seed = 0, dtype = "f32" } = input;
  switch (random) {
    case "uniform":
      return randomUniform(runtime, shape, { seed, dtype: dtype as FloatDType });
    case "normal":
      return randomNormal(runtime, shape, { seed, dtype: dtype as FloatDType });
    case "integers":
      return randomIntegers(runtime, input);
    case undefined: {
      const flat = flatten(values, variables);
      return runtime.tensor(flat.data, flat.shape, { dtype });
    }
  }
}

export async function makeInput(runtime: Runtime, input: Input, files: InputFiles): Promise<Tensor> {
  return input.file === undefined
    ? generate(runtime, input)
    : upload(runtime, await files.read(input.file, input));
}
