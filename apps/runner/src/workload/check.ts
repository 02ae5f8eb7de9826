// Finds a workload's mistakes before any work starts: files, shapes, types and output paths.

import { zeros, type Tensor } from "@samebit/core";
import { checkOutputPath } from "@samebit/matrix-files";
import { Failure } from "../failure.js";
import { identitiesOf, identityOf } from "../file-identity.js";
import { makeInputs, placed, queueSteps } from "./evaluate.js";
import { createIdleRuntime } from "./idle-runtime.js";
import { generate, type InputFiles } from "./inputs.js";
import { casesOf, outputPath, type Case, type Input, type Output, type Workload } from "./workload.js";

type ValueType = Pick<Tensor, "dtype" | "shape">;

/** Of one case's values, by name. */
export type ValueTypes = ReadonlyMap<string, ValueType>;

/** Whether there are matrix units is for the real device to say. */
function withoutMatrixUnits(one: Case): Case {
  return {
    ...one,
    steps: one.steps.map((step) => ({ ...step, options: { ...step.options, matrixUnits: undefined } })),
  };
}

interface OutputFile extends Output {
  readonly path: string;
  readonly shape: readonly number[];
  /** Its case's. */
  readonly label: string;
}

/** The files that a workload's cases name. */
interface Paths {
  readonly inputs: ReadonlySet<string>;
  readonly outputs: readonly OutputFile[];
}

/** `visit` sees each case with the types of its values. */
export async function checkCases(
  workload: Workload,
  files: InputFiles,
  visit?: (one: Case, types: ValueTypes) => void,
): Promise<Paths> {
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
    const type = { dtype: tensor.dtype, shape: tensor.shape };
    inlineTypes.set(key, type);
    return type;
  }

  const inputs = new Set<string>();
  const outputs: OutputFile[] = [];
  for (const one of casesOf(workload)) {
    const values = queueSteps(runtime, withoutMatrixUnits(one), await makeInputs(one, standIn));
    visit?.(one, values);
    for (const { file } of one.inputs) if (file !== undefined) inputs.add(file);
    for (const { path, ...output } of one.outputs) {
      const shape = values.get(output.name)?.shape ?? [];
      if (path !== undefined) outputs.push({ ...output, path, shape, label: one.label });
    }
    for (const tensor of values.values()) tensor.dispose();
    // The queued calls would otherwise pile up. Whether they can run is for the real device to say.
    await runtime.finish().catch(() => undefined);
  }
  return { inputs, outputs };
}

/** Every output can be written, and none replaces an input or another output. */
export async function checkOutputs(paths: Paths, devices: readonly string[] = ["device"]): Promise<void> {
  const inputs = await identitiesOf([...paths.inputs]);
  /** The name of the output that each file holds. */
  const written = new Map<string, string>();

  async function check(name: string, path: string, shape: readonly number[]): Promise<void> {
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

  for (const output of paths.outputs) {
    try {
      for (const device of devices) await check(output.name, outputPath(output.path, device), output.shape);
    } catch (error) {
      throw placed(error, output, output.label);
    }
  }
}
