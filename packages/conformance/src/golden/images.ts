// Convolution, pooling and resizing. The cases share kernels, since a driver compiles each slowly.

import * as s from "@samebit/core";
import { single, type GoldenCase } from "./case.js";
import { edgy, moderate, scaled } from "./inputs.js";

const SLIDE = { stride: [1, 2], padding: [1, [2, 0]], dilation: [2, 1] } as const;

export const imagesCases: readonly GoldenCase[] = [
  single("conv f32 over two chunks", (runtime) =>
    s.conv(moderate(runtime, "f32", [2, 120, 4, 7]), moderate(runtime, "f32", [10, 60, 3, 3], 2), {
      ...SLIDE,
      groups: 2,
    }),
  ),
  single("conv f32 of subnormal products", (runtime) =>
    s.conv(scaled(runtime, "f32", [1, 3, 4, 7], -70), scaled(runtime, "f32", [5, 3, 3, 3], -66, 2), SLIDE),
  ),
  single("conv f32 depthwise, of subnormal products", (runtime) =>
    s.conv(scaled(runtime, "f32", [2, 3, 37], -70), scaled(runtime, "f32", [6, 1, 5], -66, 2), {
      groups: 3,
      padding: "same",
      bias: scaled(runtime, "f32", [6], -136, 3),
    }),
  ),
  single("convTranspose f32 over two chunks", (runtime) =>
    s.convTranspose(moderate(runtime, "f32", [1, 130, 3, 4]), moderate(runtime, "f32", [130, 3, 2, 4], 2), {
      stride: [1, 2],
    }),
  ),
  single("maxPool f32", (runtime) =>
    s.maxPool(s.reshape(edgy(runtime, "f32", 3), [1, 2, 8, 8]), 2, { ...SLIDE, ceilMode: true }),
  ),
  single("averagePool f32", (runtime) =>
    s.averagePool(moderate(runtime, "f32", [1, 3, 6, 8]), 3, { ...SLIDE, ceilMode: true }),
  ),
  single("resize f32 linear", (runtime) =>
    s.resize(moderate(runtime, "f32", [3, 5, 7]), [11, 9], { mode: "linear" }),
  ),
  single("resize f32 cubic, with antialiasing", (runtime) =>
    s.resize(moderate(runtime, "f32", [3, 15, 17]), { scale: [0.4, 0.3], mode: "cubic", antialias: true }),
  ),
];
