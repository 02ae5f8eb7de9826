// Real inputs for each model, as host arrays.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Tokenizer } from "@huggingface/tokenizers";
import { modelFolder } from "./files.js";
import { SENTENCES } from "./sentences.js";

const read = (folder, file) => readFileSync(join(modelFolder(folder), file));
const readJson = (folder, file) => JSON.parse(read(folder, file).toString());
const integers = (shape, values) => ({ type: "i64", shape, data: BigInt64Array.from(values, BigInt) });
const floats = (shape, data) => ({ type: "f32", shape, data });
const zeros = (shape) => floats(shape, new Float32Array(shape.reduce((count, length) => count * length)));

const tokenizers = new Map();

function tokenize(folder, text) {
  if (!tokenizers.has(folder)) {
    const parts = ["tokenizer.json", "tokenizer_config.json"].map((file) => readJson(folder, file));
    tokenizers.set(folder, new Tokenizer(...parts));
  }
  return tokenizers.get(folder).encode(text).ids;
}

export function sentenceInputs(sentences, leastLength = 0) {
  const rows = sentences.map((sentence) => tokenize("minilm", sentence));
  const length = Math.max(leastLength, ...rows.map((row) => row.length));
  const padded = (valueOf) =>
    integers(
      [rows.length, length],
      rows.flatMap((row) => Array.from({ length }, (_, at) => (at < row.length ? valueOf(row[at]) : 0))),
    );
  return { input_ids: padded((id) => id), attention_mask: padded(() => 1), token_type_ids: padded(() => 0) };
}

/** Of ImageNet's red, green and blue. */
const MEANS = [0.485, 0.456, 0.406];
const DEVIATIONS = [0.229, 0.224, 0.225];

export function photographInputs() {
  const pixels = read("samples", "chelsea.rgb");
  const area = pixels.length / 3;
  const data = Float32Array.from(pixels, (_, at) => {
    const channel = Math.floor(at / area);
    return (pixels[3 * (at % area) + channel] / 255 - MEANS[channel]) / DEVIATIONS[channel];
  });
  return { pixel_values: floats([1, 3, 224, 224], data) };
}

const FILES = {
  python: ["magika", "magika.py"],
  markdown: ["magika", "README.md"],
  json: ["minilm", "tokenizer.json"],
  png: ["samples", "chelsea.png"],
  wav: ["samples", "sample.wav"],
};

/** Magika sees so many bytes from each end of a file, without the white space there. Every file above is longer. */
const END_BYTES = 1024;

export function fileInputs(kinds) {
  const rows = kinds.flatMap((kind) => {
    const text = read(...FILES[kind]).toString("latin1");
    const trimmed = Buffer.from(
      text.replace(/^[\t-\r ]+/, "").replace(/(?<![\t-\r ])[\t-\r ]+$/, ""),
      "latin1",
    );
    return [...trimmed.subarray(0, END_BYTES), ...trimmed.subarray(-END_BYTES)];
  });
  return { bytes: { type: "i32", shape: [kinds.length, 2 * END_BYTES], data: Int32Array.from(rows) } };
}

export const fileLabels = () => readJson("magika", "config.min.json").target_labels_space;

/** Each frame of samples comes after the end of the one before, as its context. */
const [FRAME, CONTEXT, SAMPLE_RATE_HZ] = [512, 64, 16_000];

export function speechStream() {
  const bytes = read("samples", "sample.pcm");
  const samples = new Float32Array(CONTEXT + bytes.length / 2);
  for (let at = CONTEXT; at < samples.length; at++)
    samples[at] = bytes.readInt16LE(2 * (at - CONTEXT)) / 32_768;
  return {
    stepCount: Math.floor((samples.length - CONTEXT) / FRAME),
    inputsAt: (step) => ({
      input: floats([1, CONTEXT + FRAME], samples.slice(step * FRAME, CONTEXT + (step + 1) * FRAME)),
      sr: integers([], [SAMPLE_RATE_HZ]),
    }),
    states: [{ input: "state", output: "stateN", initial: zeros([2, 1, 128]) }],
    result: "output",
  };
}

const DECODER = { layers: 6, heads: 12, headWidth: 64, stepCount: 256 };

export function textStream(promptLength) {
  const { layers, heads, headWidth, stepCount } = DECODER;
  const tokens = tokenize("distilgpt2", SENTENCES.join(" "));
  const caches = Array.from({ length: 2 * layers }, (_, at) => `${at >> 1}.${at % 2 ? "value" : "key"}`);
  return {
    stepCount,
    inputsAt(step) {
      const [start, end] = [step === 0 ? 0 : promptLength + step - 1, promptLength + step];
      const positions = Array.from({ length: end - start }, (_, at) => start + at);
      return {
        input_ids: integers([1, end - start], tokens.slice(start, end)),
        attention_mask: integers([1, end], Array(end).fill(1)),
        position_ids: integers([1, end - start], positions),
      };
    },
    states: caches.map((cache) => ({
      input: `past_key_values.${cache}`,
      output: `present.${cache}`,
      initial: zeros([1, heads, 0, headWidth]),
    })),
    result: "logits",
  };
}
