import {
  compile,
  createRuntime,
  listDevices,
  matmul,
  matmulVariant,
  multiply,
  reshape,
  slice,
} from "@samebit/core";
import { softmax, topK, writeRows, zeros, type Grant, type Runtime, type Tensor } from "@samebit/core";
import { cpu } from "@samebit/cpu-reference";
import { opencl } from "@samebit/opencl-ffi";
import { vulkan } from "@samebit/vulkan-addon";
import { webgpu } from "@samebit/webgpu";
import { elementCount, encoderInput, encoderLayers, operandValues, PERIOD, type HostArray } from "../data.js";
import { synchronisationOf, type DataType, type Encoder, type Setup, type Task } from "../protocol.js";
import type { Job, Library } from "./library.js";
import { encode } from "./samebit-encoder.js";
import { PROGRAMS } from "./samebit-programs.js";

interface Work {
  /** The result, then the indices of its values if it gives only some. */
  readonly compute: () => Tensor[];
  readonly variant?: string;
}

/** One period is uploaded and then repeated on the device, so that no host copy adds to peak memory. */
async function upload(
  runtime: Runtime,
  operand: 0 | 1,
  shape: number[],
  dtype: DataType = "f32",
): Promise<Tensor> {
  const count = elementCount(shape);
  const whole = zeros(runtime, [count], { dtype });
  using source = runtime.tensor(operandValues(operand, Math.min(count, PERIOD), dtype), undefined, { dtype });
  for (let start = 0; start < count; start += PERIOD) {
    using piece = slice(source, { end: Math.min(PERIOD, count - start) });
    writeRows(whole, piece, { start });
  }
  await runtime.finish();
  return reshape(whole, shape);
}

function encoderWork(runtime: Runtime, encoder: Encoder, { calls }: Setup): Work {
  const load = ({ values, shape }: HostArray): Tensor<"f32"> => runtime.tensor(values, shape);
  const [input, layers] = [load(encoderInput(encoder)), encoderLayers(encoder, load)];
  const forward = (x: Tensor<"f32">): Tensor<"f32"> => encode(x, layers, encoder.heads);
  if (calls !== "compiled") return { compute: () => [runtime.scope(() => forward(input))] };
  const compiled = compile(forward);
  return { compute: () => [compiled(input)] };
}

async function workOf(runtime: Runtime, task: Task, setup: Setup): Promise<Work> {
  switch (task.kind) {
    case "product": {
      const { m, n, k, dtype, transposeA, transposeB, mode, exponent } = task;
      const operand = async (which: 0 | 1, shape: number[]): Promise<Tensor> => {
        const values = await upload(runtime, which, shape, dtype);
        return exponent === undefined ? values : multiply(values as Tensor<"f32">, 2 ** exponent);
      };
      const a = await operand(0, transposeA ? [k, m] : [m, k]);
      const b = await operand(1, transposeB ? [n, k] : [k, n]);
      const writes: [Tensor, Tensor][] = [];
      if (mode === "new-operands") writes.push([a, await operand(0, a.shape.with(0, 1))]);
      if (mode?.startsWith("new-")) writes.push([b, await operand(1, b.shape.with(0, 1))]);
      const options = { transposeA, transposeB, matrixUnits: setup.matrixUnits };
      const compute = (): Tensor[] => {
        for (const [target, firstRow] of writes) writeRows(target, firstRow);
        return [matmul(a, b, options)];
      };
      return { compute, variant: matmulVariant(a, b, options) };
    }
    case "softmax":
    case "copy": {
      const x = (await upload(runtime, 0, [task.m, task.n])) as Tensor<"f32">;
      return { compute: () => [task.kind === "copy" ? multiply(x, 1) : softmax(x)] };
    }
    case "search": {
      const [corpus, query] = [
        await upload(runtime, 0, [task.m, task.k]),
        await upload(runtime, 1, [task.k]),
      ];
      const compute = (): Tensor[] => {
        using scores = matmul(corpus, query);
        const { values, indices } = topK(scores as Tensor<"f32">, 10);
        return [values, indices];
      };
      return { compute };
    }
    case "encoder":
      return encoderWork(runtime, task, setup);
    case "program": {
      const run = PROGRAMS[task.name](runtime, task.m);
      return { compute: () => [runtime.scope(run)] };
    }
  }
}

async function prepare(runtime: Runtime, task: Task, setup: Setup): Promise<Job> {
  const { compute, variant } = await workOf(runtime, task, setup);
  await runtime.finish();
  // Queued iterations dispose each result before it is computed, which would let the optimiser drop them. Keeping
  // the results instead would charge Samebit for memory that the peers reuse.
  if (synchronisationOf(task) === "none") runtime.policy.restrict(["dead-code"]);
  let last: Tensor[] = [];
  const readLast = async (at: number): Promise<ArrayLike<number>> => (await last[at]?.read()) ?? [];
  return {
    variant,
    run() {
      for (const tensor of last) tensor.dispose();
      last = compute();
    },
    finish: () => runtime.finish(),
    read: () => readLast(0),
    ...(task.kind === "search" && { indices: () => readLast(1) }),
    launchCount: () => runtime.statistics().launchesIssued,
    release: () => runtime.close(),
  };
}

export async function open(setup: Setup): Promise<Library> {
  const backends = [vulkan(), opencl(), webgpu(), cpu()].filter(({ name }) => name === setup.backend);
  const [report] = await listDevices({ backends });
  const { devices = [], absent } = report ?? {};
  const gpu = devices.find(({ capabilities }) => capabilities.kind.endsWith("gpu"));
  const processor = devices.find(({ capabilities }) => capabilities.kind === "cpu");
  const chosen = { gpu, cpu: processor, any: gpu ?? devices[0] }[setup.device ?? "any"];
  if (!chosen) throw new Error(absent?.reason ?? (setup.device === "gpu" ? "no GPU" : "no such device"));
  const { name, driver, kind } = chosen.capabilities;
  return {
    about: `${name}, ${driver}`,
    software: kind === "software",
    // A runtime for each task, whose closing frees all that the task made.
    async prepare(task) {
      const runtime = await createRuntime({ backends, device: chosen.id, subnormals: setup.subnormals });
      for (const grant of setup.grants ?? [])
        runtime.policy.grant(grant as Grant, { reason: "to measure it" });
      return prepare(runtime, task, setup).catch(async (error: unknown) => {
        await runtime.close();
        throw error;
      });
    },
  };
}
