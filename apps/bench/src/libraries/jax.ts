// jax-js, compiled with `jit`, on WebGPU or on WebAssembly with its workers and fused multiply-add.

import { availableParallelism } from "node:os";
import type { Setup, Task } from "../protocol.js";
import { provideWebGpu, provideWorkers } from "./browser.js";
import { checkInstalled, operandsOf, peers, type Job, type Library } from "./library.js";

/** Each use consumes a reference. */
interface JaxArray {
  readonly ref: JaxArray;
  transpose(): JaxArray;
  blockUntilReady(): Promise<unknown>;
  data(): Promise<Float32Array>;
  dispose(): void;
}

type Computation = (a: JaxArray, b: JaxArray) => JaxArray;

interface Jax {
  init(device: string): Promise<string[]>;
  defaultDevice(device: string): void;
  jit(computation: Computation): (...operands: JaxArray[]) => JaxArray;
  numpy: { array(values: Float32Array, options: { shape: number[] }): JaxArray; matmul: Computation };
  nn: { softmax(x: JaxArray): JaxArray };
}

function prepare(jax: Jax, task: Task): Job {
  const operands = operandsOf(task).map(({ values, shape }) => jax.numpy.array(values, { shape }));
  const compute = jax.jit((a, b) =>
    task.kind === "product"
      ? jax.numpy.matmul(task.transposeA ? a.transpose() : a, task.transposeB ? b.transpose() : b)
      : jax.nn.softmax(a),
  );
  let last: JaxArray | undefined;
  return {
    // It is lazy: a result that nobody waits for is never computed.
    run() {
      last?.dispose();
      last = compute(...operands.map(({ ref }) => ref));
      return last.blockUntilReady();
    },
    finish: () => Promise.resolve(),
    read: async () => (await last?.ref.data()) ?? [],
    release: () => [...operands, last].forEach((array) => array?.dispose()),
  };
}

export async function open({ backend = "wasm" }: Setup): Promise<Library> {
  const version = checkInstalled("@jax-js/jax");
  if (backend === "wasm") provideWorkers();
  const about = backend === "wasm" ? `SIMD, threads: ${availableParallelism()}` : await provideWebGpu();
  const jax = peers("@jax-js/jax") as Jax;
  if (!(await jax.init(backend)).includes(backend)) throw new Error(`its ${backend} backend did not start`);
  jax.defaultDevice(backend);
  return { about: `${version}, ${about}`, prepare: (task) => prepare(jax, task) };
}
