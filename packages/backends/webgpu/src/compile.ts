// From a kernel to a compute pipeline. WebGPU has no compiler options, and gives out no binaries to cache.

import type { Kernel } from "@samebit/kernel/ir";
import { DeviceError, type CompileOptions, type Pipeline } from "@samebit/plugin-api";
import { printWgsl } from "./dialect.js";
import { capture, messageOf } from "./errors.js";

/** Shared by all kernels that read and write the same bindings, so that they share bind groups too. */
export interface Layout {
  readonly key: string;
  readonly writes: readonly boolean[];
  readonly group: GPUBindGroupLayout;
  readonly pipeline: GPUPipelineLayout;
}

export interface WebgpuPipeline extends Pipeline {
  readonly handle: GPUComputePipeline;
  readonly layout: Layout;
}

/** `GPUShaderStage.COMPUTE`, which is no global under Dawn. */
const COMPUTE = 4;

export class Compiler {
  readonly #device: GPUDevice;
  readonly #layouts = new Map<string, Layout>();

  constructor(device: GPUDevice) {
    this.#device = device;
  }

  source(kernel: Kernel): string {
    const { subgroupMinSize, subgroupMaxSize } = this.#device.adapterInfo;
    return printWgsl(kernel, subgroupMinSize !== subgroupMaxSize);
  }

  async compile(kernel: Kernel, { math, keep }: CompileOptions): Promise<WebgpuPipeline> {
    const device = this.#device;
    const code = this.source(kernel);
    keep?.("wgsl", code);
    const [started, outcome] = capture(device, "createShaderModule", () => {
      const layout = this.#layoutOf(kernel);
      const module = device.createShaderModule({ code });
      const pipeline = device.createComputePipelineAsync({ layout: layout.pipeline, compute: { module } });
      return pipeline.then(
        (handle) => ({ handle, layout }),
        (error: unknown) => `createComputePipelineAsync failed: ${messageOf(error)}`,
      );
    });
    // A module's error holds the compiler's log, and the pipeline's then only says that the module is bad.
    const built = (await outcome)?.message ?? (await started) ?? "";
    if (typeof built === "string") throw new DeviceError("compile-failed", `${built}\noptions: math=${math}`);
    return built;
  }

  #layoutOf({ buffers }: Kernel): Layout {
    const writes = buffers.map(({ writable }) => writable);
    const key = writes.map(Number).join("");
    const known = this.#layouts.get(key);
    if (known) return known;
    const bindings: GPUBufferBindingLayout[] = [
      ...writes.map((writable) => ({ type: writable ? "storage" : "read-only-storage" }) as const),
      { type: "uniform", hasDynamicOffset: true },
    ];
    const entries = bindings.map((buffer, binding) => ({ binding, visibility: COMPUTE, buffer }));
    const group = this.#device.createBindGroupLayout({ entries });
    const pipeline = this.#device.createPipelineLayout({ bindGroupLayouts: [group] });
    const layout = { key, writes, group, pipeline };
    this.#layouts.set(key, layout);
    return layout;
  }
}
