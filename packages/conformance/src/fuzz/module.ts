// Many random bodies in one kernel, since a driver's cost is mostly by the compile. Each body has a seed of
// its own, so it can be built again alone.

import { buildKernel } from "@samebit/kernel/internal";
import type { ElementType, Kernel, Lanes, Size3 } from "@samebit/kernel/ir";
import type { Capabilities } from "@samebit/plugin-api";
import { forms, usesF64 } from "../kernels/forms.js";
import { Random, times } from "../random.js";
import type { Elements } from "../values.js";
import { Body } from "./body.js";
import { ModuleBuffer } from "./memory.js";

export interface RandomModule {
  readonly kernel: Kernel;
  readonly bodies: readonly number[];
  readonly buffers: readonly ModuleBuffer[];
  readonly arrays: readonly Elements[];
  readonly scalars: Uint32Array;
  readonly grid: Size3;
}

const WORKGROUPS = 2;
const SIZES: readonly Size3[] = [
  [1, 1, 1],
  [4, 1, 1],
  [4, 2, 2],
  [16, 1, 1],
];

/** A processor's compiler has a high cost for each kernel, but is slow over barriers. Lavapipe's is slow over length. */
function bodyCount({ serialLanes }: Capabilities, hasBarriers: boolean): number {
  return serialLanes === undefined ? 3 : hasBarriers ? 8 : 40;
}

/** With `only`, the module holds that one of its bodies. */
export function randomModule(seed: number, capabilities: Capabilities, only?: number): RandomModule {
  const { f64, limits } = capabilities;
  const random = new Random(seed);
  const size = random.pick(SIZES.filter(([x, y, z]) => x * y * z <= limits.maxWorkgroupInvocations));
  const workgroupSize = size[0] * size[1] * size[2];
  const hasBarriers = random.oneIn(3);
  const wide: ElementType[] = f64 ? ["f32", "i32", "u32", "f64"] : ["f32", "i32", "u32"];
  const narrow = [random.pick(["f16", "bf16"] as const), random.pick(["i8", "bool"] as const)];
  // A processor's backend makes vectors across the invocations of a kernel that has none of its own.
  const wanted: Lanes[] = seed % 4 === 3 ? [1] : [2, 4, 4, 8, 16, 32];
  const widths = wanted.filter((lanes) => lanes <= limits.maxVectorLanes);
  const bodies = only === undefined ? times(bodyCount(capabilities, hasBarriers), (at) => at) : [only];
  const [scalars, bodySeed] = [random.words(2), random.word()];

  let buffers: ModuleBuffer[] = [];
  const kernel = buildKernel({ name: `random module ${seed}`, workgroupSize: size }, (k) => {
    const types = [...wide, ...narrow].slice(0, limits.maxBindings);
    buffers = types.map((type) => new ModuleBuffer(k, type, WORKGROUPS * workgroupSize));
    const shared = (hasBarriers ? types : []).map((type) =>
      k.shared(type, type, workgroupSize * limits.maxVectorLanes),
    );
    const { localId, workgroupId } = k;
    const local = localId.z.mul(size[1]).add(localId.y).mul(size[0]).add(localId.x);
    const setting = {
      ...{ k, widths, buffers, shared, workgroupSize, local },
      forms: forms.filter((form) => f64 || !usesF64(form)),
      global: workgroupId.x.mul(workgroupSize).add(local),
      uniforms: [workgroupId.x, ...times(scalars.length, () => k.scalar("word", "u32"))],
    };
    for (const body of bodies) new Body(setting, body, new Random(bodySeed + body)).emit();
  });
  const arrays = buffers.map((buffer) => buffer.contents(random));
  return { kernel, bodies, buffers, arrays, scalars, grid: [WORKGROUPS, 1, 1] };
}
