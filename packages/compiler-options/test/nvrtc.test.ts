// The options on a real NVRTC, which compiles without a GPU. It is found on the loader's search path.

import koffi from "koffi";
import { expect, test } from "vitest";
import { nvrtcOptions, pinsContractionOff } from "../src/index.js";

function loadNvrtc() {
  for (const name of ["libnvrtc.so.13", "libnvrtc.so.12"]) {
    try {
      return koffi.load(name);
    } catch {
      // Try the next version.
    }
  }
  return undefined;
}

function compile(nvrtc, source, args) {
  const call = (signature, ...values) => expect(nvrtc.func(`int ${signature}`)(...values), signature).toBe(0);
  const [program, size] = [[null], [0]];
  call(
    "nvrtcCreateProgram(_Out_ void **, const char *, const char *, int, void *, void *)",
    program,
    source,
    "k.cu",
    0,
    null,
    null,
  );
  call("nvrtcCompileProgram(void *, int, const char **)", program[0], args.length, args);
  call("nvrtcGetPTXSize(void *, _Out_ size_t *)", program[0], size);
  const ptx = Buffer.alloc(Number(size[0]));
  call("nvrtcGetPTX(void *, void *)", program[0], ptx);
  call("nvrtcDestroyProgram(_Inout_ void **)", program);
  return ptx.toString();
}

test("NVRTC accepts each vector, and only fast math fuses, approximates or flushes", ({ skip }) => {
  const nvrtc = loadNvrtc();
  skip(!nvrtc, "libnvrtc is not installed");
  const source =
    "__global__ void k(float *p) { p[0] = p[1] * p[2] + p[3]; p[4] = sqrtf(p[5] / p[6]); p[7] = (p[8] + p[9]) - p[8]; }";
  const ptx = (request) =>
    compile(
      nvrtc,
      source,
      nvrtcOptions({ architecture: "compute_80", includeDirectories: ["."], ...request }).args,
    );

  for (const request of [{}, { lineInfo: true }, { debugInfo: true, lineInfo: true }]) {
    const strict = ptx({ math: "strict", ...request });
    // Without `.rn`, the assembler would still be free to fuse the two.
    for (const operation of ["mul", "add", "sub", "div"]) expect(strict).toContain(`${operation}.rn.f32`);
    expect(strict).not.toMatch(/fma\.|\.approx|\.ftz/);
  }
  const fast = ptx({ math: "fast" });
  for (const instruction of ["fma.rn.ftz.f32", "sqrt.approx", "sub.ftz.f32"])
    expect(fast).toContain(instruction);
});

test("NVRTC fuses exactly where contraction is not pinned off", ({ skip }) => {
  const nvrtc = loadNvrtc();
  skip(!nvrtc, "libnvrtc is not installed");
  const choices = ["--fmad=false", "--fmad=true", "-fmad=false", "-fmad true", "--use_fast_math"];
  for (const line of choices.flatMap((first) => choices.map((second) => `${first} ${second}`))) {
    const args = line.split(" ");
    const ptx = compile(nvrtc, "__global__ void k(float *p) { p[0] = p[1] * p[2] + p[3]; }", args);
    expect(ptx.includes("fma."), line).toBe(!pinsContractionOff({ toolchain: "nvrtc", args }));
  }
});
