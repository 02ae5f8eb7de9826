// Finds a workload's mistakes before any work starts: files, shapes, types and output paths.

import { zeros, type Tensor } from "@samebit/core";
import { checkOutputPath } from "@samebit/matrix-files";
import { Failure } from "../failure.js";
import { identitiesOf, identityOf } from "../file-identity.js";
import { makeInputs, placed, queueSteps } from "./evaluate.js";
import { createIdleRuntime } from "./idle-runtime.js";
import { generate, type InputFiles } from "./inputs.js";
import { outputPath, type Case, type Input, type Workload } from "./workload.js";

type ValueType = Pick<Tensor, "dtype" | "shape">;

/** Of one case's values, by name. */
export type ValueTypes = ReadonlyMap<string, ValueType>;

const typeOf = ({ dtype, shape }: ValueType): ValueType => ({ dtype, shape });

/** Whether there are matrix units is for the real device to say. */
function withoutMatrixUnits(one: Case): Case {
  return {
    ...one,
    steps: one.steps.map((step) => ({ ...step, options: { ...step.options, matrixUnits: undefined } })),
  };
}

export async function checkShapes({ cases }: Workload, files: InputFiles): Promise<ValueTypes[]> {
  const runtime = await createIdleRuntime();
  /** Inline values are converted once for each type and each setting of the variables among them. */
  const inlineTypes = new Map<string, ValueType>();

  async function standIn(input: Input): Promise<Tensor> {
    if (input.random !== undefined) return generate(runtime, input);
    const { shape, dtype } =
      input.file === undefined ? inlineType(input) : await files.read(input.file, input);
    return zeros(runtime, shape, { dtype });
  }

  function inlineType(input: Input): ValueType {
    const key = JSON.stringify([input.name, input.dtype, input.variables]);
    const known = inlineTypes.get(key);
    if (known) return known;
    using tensor = generate(runtime, input);
    const type = typeOf(tensor);
    inlineTypes.set(key, type);
    return type;
  }

  const all: ValueTypes[] = [];
  for (const one of cases) {
    const values = queueSteps(runtime, withoutMatrixUnits(one), await makeInputs(one, standIn));
    all.push(new Map(Array.from(values, ([name, tensor]) => [name, typeOf(tensor)])));
    for (const tensor of values.values()) tensor.dispose();
  }
  return all;
}

/** Every output can be written, and none replaces an input or another output. */
export async function checkOutputs(
  { cases, devices = ["device"] }: Workload,
  values: readonly ValueTypes[],
): Promise<void> {
  const inputs = await identitiesOf(cases.flatMap((one) => one.inputs.map(({ file }) => file)));
  /** The name of the output that each file holds. */
  const written = new Map<string, string>();

  async function check(name: string, path: string, shape: readonly number[] | undefined): Promise<void> {
    const identity = await identityOf(path);
    const earlier = written.get(identity);
    if (inputs.has(identity)) throw new Failure(`${path} is also an input`);
    if (earlier !== undefined && earlier !== name)
      throw new Failure(`${path} would replace the output ${earlier}; each output needs a file of its own`);
    if (earlier !== undefined)
      throw new Failure(
        `${path} would be written twice; put \${device} and each \${variable} of the sweep in its name`,
      );
    written.set(identity, name);
    await checkOutputPath(path, shape);
  }

  for (const [at, { outputs, label }] of cases.entries()) {
    for (const output of outputs) {
      const { name, path } = output;
      if (path === undefined) continue;
      try {
        for (const device of devices)
          await check(name, outputPath(path, device), values[at]?.get(name)?.shape);
      } catch (error) {
        throw placed(error, output, label);
      }
    }
  }
}
