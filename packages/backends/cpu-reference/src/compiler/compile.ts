// A kernel as a WebAssembly module. It exports `run(parameters, scratch, first, end)`, which runs the
// workgroups from `first` to before `end`, numbered x first. Those two are f64, since a grid may pass 2^32.
// Each thread brings its own scratch memory, aligned to 16 bytes. Nothing checks an index.

import { serialiseWorkgroups, type Kernel } from "@samebit/kernel/ir";
import { call, defineFunction, forRange, i32, i64, load, op } from "../wasm/index.js";
import { block, br, brIf, loop, type Code, type WasmFunction, type WasmModule } from "../wasm/index.js";
import { GRID_X_OFFSET_BYTES, GRID_Y_OFFSET_BYTES } from "./parameters.js";
import type { CompilerTarget } from "./target.js";
import { compileWorkgroup } from "./workgroup.js";

export interface CompiledKernel {
  readonly module: WasmModule;
  readonly scratchBytes: number;
}

const MAX_WORKGROUPS_PER_CALL = 1024;

/**
 * V8 starts with its baseline compiler, and optimised code takes over only at a call. So `row` is called
 * on one workgroup at first, and then on more each time, up to where a call costs nothing.
 */
function defineRun(row: WasmFunction): WasmFunction {
  const header = {
    name: "run",
    parameters: { parameters: "i32", scratch: "i32", first: "f64", end: "f64" },
  } as const;
  return defineFunction(header, ({ parameters, scratch, first, end }, local) => {
    const [next, left, width, height] = [local("i64"), local("i64"), local("i64"), local("i64")];
    const [x, rows, count, most] = [local("i64"), local("i64"), local("i64"), local("i64")];
    const word = (wide: Code): Code => op("i32.wrap_i64", wide);
    const least = (a: Code, b: Code): Code => op("select", a, b, op("i64.lt_u", a, b));
    const gridSize = (offset: number): Code =>
      op("i64.extend_i32_u", load("i32.load", parameters.get, offset));
    const place = [
      word(x.get),
      word(op("i64.add", x.get, count.get)),
      word(op("i64.rem_u", rows.get, height.get)),
      word(op("i64.div_u", rows.get, height.get)),
    ];
    return [
      next.set(op("i64.trunc_sat_f64_u", first.get)),
      left.set(op("i64.trunc_sat_f64_u", op("f64.sub", end.get, first.get))),
      width.set(gridSize(GRID_X_OFFSET_BYTES)),
      height.set(gridSize(GRID_Y_OFFSET_BYTES)),
      most.set(i64(1)),
      block((done) =>
        loop((again) => [
          brIf(done, op("i64.eqz", left.get)),
          x.set(op("i64.rem_u", next.get, width.get)),
          rows.set(op("i64.div_u", next.get, width.get)),
          count.set(least(least(left.get, most.get), op("i64.sub", width.get, x.get))),
          call(row, parameters.get, scratch.get, place),
          next.set(op("i64.add", next.get, count.get)),
          left.set(op("i64.sub", left.get, count.get)),
          most.set(least(op("i64.shl", most.get, i64(1)), i64(MAX_WORKGROUPS_PER_CALL))),
          br(again),
        ]),
      ),
    ];
  });
}

export function compileKernel(kernel: Kernel, target: CompilerTarget): CompiledKernel {
  const serial = serialiseWorkgroups(kernel, { lanes: 4, maxLanes: 16 });
  let scratchBytes = 0;
  const row = defineFunction(
    {
      name: "row",
      parameters: { parameters: "i32", scratch: "i32", x: "i32", endX: "i32", y: "i32", z: "i32" },
    },
    ({ parameters, scratch, x, endX, y, z }, local) => {
      const around = {
        local,
        parameters: parameters.get,
        scratch: scratch.get,
        workgroupId: [x.get, y.get, z.get],
      };
      const workgroup = compileWorkgroup(serial, target, around);
      scratchBytes = workgroup.scratchBytes;
      return [workgroup.prologue, forRange(x, x.get, endX.get, i32(1), workgroup.body)];
    },
  );
  return { module: { sharedMemory: target.sharedMemory, exports: [defineRun(row)] }, scratchBytes };
}
