// What each real model is run on, for its tests and for the script that writes its digest.

import { digest } from "@samebit/core";
import { fileInputs, photographInputs, sentenceInputs, SENTENCES } from "@samebit/models";
import { speechStream, textStream } from "@samebit/models";

export const FILE_KINDS = ["python", "markdown", "json", "png", "wav"];

/** Silero hears the call from this frame on, and the first word comes at frame 211. */
export const FIRST_FRAME = 190;

const single = (inputs, result) => ({ steps: [inputs], states: [], result });
const sentences = () => single(sentenceInputs(SENTENCES.slice(2, 5)), "last_hidden_state");
const streamed = (stream, first, length) => ({
  ...stream,
  steps: Array.from({ length }, (_, at) => stream.inputsAt(first + at)),
});

export const RUNS = {
  minilm: sentences,
  "minilm-int8": sentences,
  resnet18: () => single(photographInputs(), "logits"),
  magika: () => single(fileInputs(FILE_KINDS), "target_label"),
  silero: () => streamed(speechStream(), FIRST_FRAME, 64),
  distilgpt2: () => streamed(textStream(6), 0, 5),
};

/** Gives every step's result, end to end. `run` takes and gives values by name, and `read` gives one's elements. */
export async function resultsOf({ steps, states, result }, run, read) {
  let carried = states.map(({ input, initial }) => [input, initial]);
  const parts = [];
  for (const inputs of steps) {
    const outputs = await run({ ...inputs, ...Object.fromEntries(carried) });
    carried = states.map(({ input, output }) => [input, outputs[output]]);
    parts.push(await read(outputs[result]));
  }
  return new Float32Array(await new Blob(parts).arrayBuffer());
}

/** It leaves no tensor behind. */
export async function modelResults(model, runs) {
  const made = [];
  async function run(inputs) {
    const outputs = await model.run(inputs);
    made.push(...Object.values(outputs));
    return outputs;
  }
  const results = await resultsOf(runs, run, (tensor) => tensor.read());
  for (const tensor of made) tensor.dispose();
  return results;
}

export const digestOf = (data) => digest({ dtype: "f32", shape: [data.length], data });

/** Runs MiniLM on so many sentences of so many tokens, and gives the number of kernels that this compiled. */
export async function compilesFor(runtime, model, batch, length) {
  const before = runtime.statistics().compiles;
  const filled = (value) => ({ shape: [batch, length], data: new Int32Array(batch * length).fill(value) });
  const steps = [{ input_ids: filled(2000), attention_mask: filled(1), token_type_ids: filled(0) }];
  await modelResults(model, { steps, states: [], result: "last_hidden_state" });
  return runtime.statistics().compiles - before;
}

/** Past four tokens, MiniLM's kernels depend only on whether there are several sentences, and over 64 tokens in all. */
export const SIZE_CLASSES = [
  [1, 5],
  [2, 5],
  [1, 65],
  [2, 33],
];
