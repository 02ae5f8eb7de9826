import { inOneProcess } from "@samebit/vitest-config";

export default inOneProcess({
  apart: ["test/matmul/split-fma.test.ts"],
  // A GPU's kernels are very long as WebAssembly, and each runs about once, so optimising them is wasted.
  v8Flags: ["--wasm-tiering-budget=100000000"],
});
