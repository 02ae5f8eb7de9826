// The operators that put the elements of windows back into images.

import { failIf, less, reshape, scatter, scatterAdd, transpose, zeros, type Tensor } from "@samebit/core";
import { invalidInput, unsupported } from "../../errors.js";
import { elementCount, formatShape } from "../../values/value.js";
import type { Call } from "../call.js";
import type { Operators } from "../operator.js";
import { indicesOf, withoutWrapping, type Numbers } from "../types.js";
import { imagesOf, shapeAs } from "./checks.js";
import { patchIndices, positionsOf, slidesOf, stepsOf } from "./window.js";

/** The indices are places in the shape that the attributes give. A larger `output_shape` adds zeros at the ends. */
function maxUnpool(call: Call): Tensor {
  const x = call.tensor(0);
  const { batch, channels, lengths } = imagesOf(x.shape);
  shapeAs(call, 1, x.shape);
  const unpooled = stepsOf(call, lengths, call.attributes.ints("kernel_shape")).map(
    ({ length, stride, taps, before, after }) => (length - 1) * stride + taps - before - after,
  );
  const shape = [batch, channels, ...unpooled];
  // ONNX's tests count the indices in `shape`, and onnxruntime and PyTorch count them in `output_shape`.
  if (call.has(2) && call.numbers(2).join() !== shape.join())
    throw unsupported(
      `runtimes disagree on an output_shape of ${formatShape(call.numbers(2))}, where the attributes give ${formatShape(shape)}`,
    );
  const given = reshape(indicesOf(call, 1), [x.size]);
  const indices = failIf(given, less(given, 0), () => invalidInput("MaxUnpool was given a negative index"));
  const empty = reshape(zeros(call.runtime, shape, { dtype: x.dtype }), [elementCount(shape)]);
  return reshape(scatter(empty, indices, reshape(x, [x.size])), shape);
}

/** An element adds its blocks in the order of their positions. */
function col2Im(call: Call): Tensor {
  const [x, lengths, window] = [call.tensor(0) as Numbers, call.numbers(1), call.numbers(2)];
  const slides = slidesOf(call, lengths, window);
  const [taps, positions] = [elementCount(window), elementCount(positionsOf(slides))];
  const [batch = 0, rows = 0] = shapeAs(call, 0, ["batch", `channels · ${taps}`, positions]);
  if (rows % taps !== 0)
    throw invalidInput(`blocks of ${taps} elements do not divide the input's ${rows} rows`);
  const shape = [batch, rows / taps, ...lengths];
  const images = batch * (rows / taps);
  const empty = reshape(zeros(call.runtime, shape, { dtype: x.dtype }), [images, elementCount(lengths)]);
  const values = reshape(transpose(reshape(x, [images, taps, positions]), [0, 2, 1]), [
    images,
    positions * taps,
  ]);
  const indices = call.runtime.tensor(patchIndices(slides));
  const sums = withoutWrapping(call, [empty, values] as const, (start, added) =>
    scatterAdd(start, indices, added, { axis: 1, outOfRange: "drop" }),
  );
  return reshape(sums, shape);
}

export const unpools: Operators = {
  MaxUnpool: { run: maxUnpool, known: [2] },
  Col2Im: { run: col2Im, known: [1, 2] },
};
