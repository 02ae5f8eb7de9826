// A Pad before a Conv, as models from TensorFlow have it. A convolution multiplies its own padding of +0 like any
// element, so it can take over the Pad's, which is then never stored.

import type { Tensor } from "@samebit/core";
import { operatorName } from "../format/graph.js";
import type { Call } from "../operators/call.js";
import { imagesOf } from "../operators/layers/checks.js";
import { convolveBy } from "../operators/layers/conv.js";
import { floatsAt } from "../operators/layers/floats.js";
import { slidesOf } from "../operators/layers/window.js";
import type { TensorValue } from "../values/value.js";
import { runPart, type Pattern } from "./patterns.js";

/** The fused node's inputs: the Conv's, and then the Pad's. Its attributes are the Conv's. */
const [X, WEIGHTS, BIAS, PADS, VALUE] = [0, 1, 2, 3, 4];

function addsOnlyZeros(call: Call): boolean {
  const [pads, rank] = [call.numbers(PADS), call.shape(X).length];
  return (
    pads.every((width, at) => (at % rank < 2 ? width === 0 : width >= 0)) &&
    !call.shape(X).includes(0) &&
    (!call.has(VALUE) || call.value(VALUE).data?.every((value) => Object.is(value, 0)) === true)
  );
}

function run(call: Call): Tensor {
  const present = (...places: number[]): TensorValue[] =>
    places.filter((at) => call.has(at)).map((at) => call.value(at));
  // The nodes check their operands, and are dropped from the trace if nothing reads them.
  const padded = runPart(call, "Pad", ...present(X, PADS, VALUE));
  const written = runPart(call, "Conv", padded, ...present(WEIGHTS, BIAS));
  if (!addsOnlyZeros(call)) return written.tensor as Tensor;
  const [pads, shape] = [call.numbers(PADS), call.shape(X)];
  const slides = slidesOf(call, imagesOf(padded.shape).lengths, call.shape(WEIGHTS).slice(2)).map(
    (slide, at) => ({
      ...slide,
      length: shape[at + 2] ?? 0,
      before: slide.before + (pads[at + 2] ?? 0),
      after: slide.after + (pads[shape.length + at + 2] ?? 0),
    }),
  );
  const options = { bias: call.optional(BIAS), groups: call.attributes.int("group", 1) };
  return convolveBy(slides, floatsAt(call, X), floatsAt(call, WEIGHTS), options);
}

export const paddedConv: Pattern = {
  opType: "PadConv",
  operator: { run, known: [PADS] },
  match(node, producer) {
    const [padded, weights, bias = ""] = operatorName(node) === "Conv" ? node.inputs : [];
    const pad = producer(padded, "Pad");
    const [x, pads, value = "", axes] = pad?.inputs ?? [];
    if (!pad || !weights || !x || !pads || axes || pad.attributes.text("mode", "constant") !== "constant")
      return undefined;
    return { absorbed: [pad], inputs: [x, weights, bias, pads, value], attributes: node.attributes };
  },
};
