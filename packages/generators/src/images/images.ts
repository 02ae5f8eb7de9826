// Images under a sliding window, as arrays of a product's box.

import type { Consumer } from "../elementwise/job.js";
import { pick } from "../lists.js";
import type { ImageAxis, Patches, Slide } from "../matmul/patches.js";
import type { Strided } from "../matmul/problem.js";
import type { View } from "../plan.js";

/** The slots are the images, any weights, the epilogue's inputs, the outputs, and the workspaces. */
export interface WindowRequest {
  /** `[images, channels, height, width]`, with no negative stride. The height and width are not 0. */
  readonly x: View;
  readonly slides: readonly [vertical: Slide, horizontal: Slide];
  /**
   * Runs over the finished sums, which are its first input. Its other inputs are `[images, channels, positions]`, and
   * so are its outputs, which are dense.
   */
  readonly epilogue?: Consumer | undefined;
}

export function patchesOf({ x, slides }: WindowRequest, outer: number): Patches {
  const axis = (at: 0 | 1): ImageAxis => {
    const [length, slide] = [pick(x.shape, at + 2), slides[at]];
    // These say nothing along an axis of one, where the simplest kernel will do.
    const step = length > 1 ? pick(x.strides, at + 2) : 1;
    const [stride, dilation] = [
      slide.positions > 1 ? slide.stride : 1,
      slide.window > 1 ? slide.dilation : 1,
    ];
    return { ...slide, length, step, stride, dilation };
  };
  const [imageStep, channelStep] = [pick(x.strides, 0), pick(x.strides, 1)];
  return { outer, axes: [axis(0), axis(1)], imageStep, channelStep, first: { outer: 0, inner: 0 } };
}

/** The epilogue's inputs from a slot on, and then the result. `spread` gives their strides over the box. */
export function resultArrays(
  result: View,
  epilogue: Consumer | undefined,
  firstSlot: number,
  spread: (image: number, channel: number, position: number) => number[],
): { inputs: Strided[]; result: Strided } {
  const arrays = [...(epilogue?.inputs ?? []), result].map(({ type, offset, strides }, at) => {
    const [image = 0, channel = 0, position = 0] = strides;
    return { slot: firstSlot + at, type, offset, strides: spread(image, channel, position) };
  });
  return { inputs: arrays.slice(0, -1), result: pick(arrays, -1) };
}
