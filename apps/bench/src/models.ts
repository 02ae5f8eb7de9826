// The real models and their inputs. They come from `@samebit/models`, which only a checkout has.

import type { HostArray, Inputs, Stream } from "@samebit/models";
import type { OnnxModel, Sample } from "./protocol.js";

const PROMPT_TOKENS = 8;

/** The runs of a model. After the last, it starts again from its first states. */
export interface ModelRuns extends Pick<Stream, "states" | "result"> {
  readonly path: string;
  readonly steps: readonly Inputs[];
}

async function findRuns({ name, sentences = 1 }: OnnxModel): Promise<ModelRuns> {
  const models = await import("@samebit/models");
  const path = models.modelPath(name);
  const single = (inputs: Inputs, result: string): ModelRuns => ({
    path,
    steps: [inputs],
    states: [],
    result,
  });
  const streamed = (stream: Stream): ModelRuns => ({
    ...stream,
    path,
    steps: Array.from({ length: stream.stepCount }, (_, step) => stream.inputsAt(step)),
  });
  switch (name) {
    case "minilm":
    case "minilm-int8":
      return single(models.sentenceInputs(models.SENTENCES.slice(0, sentences)), "last_hidden_state");
    case "resnet18":
      return single(models.photographInputs(), "logits");
    case "magika":
      return single(models.fileInputs(["python"]), "target_label");
    case "silero":
      return streamed(models.speechStream());
    case "distilgpt2":
      return streamed(models.textStream(PROMPT_TOKENS));
  }
}

const found = new Map<string, Promise<ModelRuns>>();

/** They are kept, so that a process can make them before it counts a library's time and memory. */
export function runsOf(task: OnnxModel): Promise<ModelRuns> {
  const key = JSON.stringify(task);
  const runs = found.get(key) ?? findRuns(task);
  found.set(key, runs);
  return runs;
}

/** A loaded model. `T` is what its library takes and gives. */
export interface Session<T> {
  wrap(array: HostArray): T;
  run(inputs: Record<string, T>): Promise<Record<string, T>>;
  read(output: T): ArrayLike<number> | Promise<ArrayLike<number>>;
  free(output: T): void;
}

export interface ModelJob {
  run(): Promise<void>;
  finish(): Promise<void>;
  read(): Promise<ArrayLike<number>>;
  sample(indices: readonly number[]): Promise<Sample[]>;
}

/** Each run takes its inputs from the host, and brings its result back. The states stay with the library. */
export function modelJob<T>({ steps, states, result }: ModelRuns, session: Session<T>): ModelJob {
  let step = 0;
  let outputs: Record<string, T> = {};
  let values: ArrayLike<number> = [];
  return {
    async run() {
      const inputs: Record<string, T> = {};
      for (const [name, array] of Object.entries(steps[step] ?? {})) inputs[name] = session.wrap(array);
      for (const { input, output, initial } of states)
        inputs[input] = step === 0 ? session.wrap(initial) : (outputs[output] as T);
      const before = outputs;
      outputs = await session.run(inputs);
      for (const output of Object.values(before)) session.free(output);
      values = await session.read(outputs[result] as T);
      step = (step + 1) % steps.length;
    },
    finish: () => Promise.resolve(),
    read: () => Promise.resolve(values),
    // Only a run shows the result's size, so the indices wrap around it.
    sample: (indices) =>
      Promise.resolve(indices.map((index) => [index, values[index % values.length] ?? NaN])),
  };
}
