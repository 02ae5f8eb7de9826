import { examples, runExample } from "@samebit/vitest-config/docs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  clangOptions,
  equalOptions,
  hiprtcOptions,
  metalOptions,
  metalRegimeTag,
  NVRTC_REASSOCIATION_OPTION,
  nvrtcOptions,
  openclOptions,
  pinsContractionOff,
  regime,
  renderOptions,
  spirvOptions,
  wgslOptions,
} from "../src/index.js";

const NVRTC_STRICT = "--ftz=false --prec-div=true --prec-sqrt=true --fmad=false";
const HIP_STRICT =
  "-ffp-contract=off -fno-associative-math -fhip-fp32-correctly-rounded-divide-sqrt -fno-gpu-flush-denormals-to-zero -fno-gpu-approx-transcendentals";
const CLANG_FAST = "-ffast-math -fno-associative-math -fhonor-infinities";
const WORKAROUND = "-Xclang -target-feature -Xclang -real-true16";

const words = (line) => line.split(" ").filter(Boolean);

test.each([
  [{ math: "strict" }, NVRTC_STRICT],
  [{ math: "fast" }, "--use_fast_math"],
  [{ math: "fast", debugInfo: true }, "--use_fast_math --device-debug"],
  [{ math: "fast", lineInfo: true }, "--use_fast_math -lineinfo"],
  [
    {
      math: "strict",
      includeDirectories: ["/b", "/a"],
      architecture: "sm_90",
      debugInfo: true,
      lineInfo: true,
    },
    `-I/b -I/a --gpu-architecture=sm_90 ${NVRTC_STRICT} --device-debug -lineinfo`,
  ],
])("NVRTC %j", (request, line) => {
  expect(nvrtcOptions(request).args).toEqual(words(line));
  expect(pinsContractionOff(nvrtcOptions(request))).toBe(request.math === "strict");
});

test.each([
  [{ math: "strict" }, HIP_STRICT],
  [{ math: "fast", targets: [] }, CLANG_FAST],
  [{ math: "fast", lineInfo: true }, `${CLANG_FAST} -gline-tables-only`],
  [{ math: "fast", targets: ["gfx1100", "gfx11020", "gfx90a:gfx1102"] }, CLANG_FAST],
  [{ math: "fast", targets: ["gfx1100", "gfx1102:xnack-", "gfx1102"] }, `${CLANG_FAST} ${WORKAROUND}`],
  [
    {
      math: "strict",
      includeDirectories: ["/hip"],
      rocwmma: { includeDirectories: ["/wmma"] },
      targets: ["gfx1102"],
      debugInfo: true,
      lineInfo: true,
    },
    `-I/hip -I/wmma -std=c++17 ${HIP_STRICT} ${WORKAROUND} -g`,
  ],
])("HIPRTC %j", (request, line) => {
  expect(hiprtcOptions(request).args).toEqual(words(line));
  expect(pinsContractionOff(hiprtcOptions(request))).toBe(request.math === "strict");
});

test.each([
  [
    { math: "strict", includeDirectories: ["/a"], debugInfo: true },
    "-I/a -ffp-contract=off -fno-associative-math -g",
  ],
  [{ math: "fast", lineInfo: true }, `${CLANG_FAST} -gline-tables-only`],
])("clang %j", (request, line) => {
  expect(clangOptions(request).args).toEqual(words(line));
});

test.each([
  ["", false],
  ["-O2 -fno-associative-math", false],
  ["-ffp-contract=off -O2", true],
  ["-ffast-math -ffp-contract=off", true],
  ["-ffp-contract=off -ffast-math", false],
  ["-ffp-contract=off -Ofast", false],
  ["-ffp-contract=off -ffp-model=fast", false],
  ["-ffp-contract=off -ffp-model=aggressive", false],
  ["-ffp-contract=off -ffp-model=precise", false],
  ["-ffp-contract=off -ffp-contract=on", false],
  ["-ffp-contract=off -ffp-contract=fast", false],
  ["-ffp-contract=off -ffp-contract=fast-honor-pragmas", false],
])("in the clang family, %j pins contraction off: %s", (line, pinned) => {
  for (const toolchain of ["clang", "hiprtc"])
    expect(pinsContractionOff({ toolchain, args: words(line) })).toBe(pinned);
});

test.each([
  ["--fmad=false --fmad=true", false],
  ["--fmad=false -fmad true", false],
  ["--fmad=true -fmad=false", true],
  ["--fmad=false --use_fast_math", true],
])("for NVRTC, %j pins contraction off: %s", (line, pinned) => {
  expect(pinsContractionOff({ toolchain: "nvrtc", args: words(line) })).toBe(pinned);
});

describe("Metal", () => {
  const SELECTORS = ["setMathMode:", "setMathFloatingPointFunctions:"];
  const metal = (found, logging?) =>
    metalOptions({ respondsToSelector: (selector) => found.includes(selector), logging });

  test("with both selectors it is modern, and has no regime tag", () => {
    expect(renderOptions(metal(SELECTORS))).toBe("language-version=3.1 math-mode=safe math-functions=fast");
    expect(renderOptions(metal(SELECTORS, true))).toBe(
      "language-version=3.2 math-mode=safe math-functions=fast enable-logging=true",
    );
    expect(metalRegimeTag(metal(SELECTORS))).toBeUndefined();
  });
  test.each([[[]], [[SELECTORS[0]]], [[SELECTORS[1]]]])("with %j it is legacy", (found) => {
    expect(renderOptions(metal(found))).toBe("language-version=3.1 fast-math-enabled=false");
    expect(renderOptions(metal(found, true))).toBe(
      "language-version=3.2 fast-math-enabled=false enable-logging=true",
    );
    for (const logging of [false, true]) {
      expect(metalRegimeTag(metal(found, logging))).toBe(
        "metal-math:language-version=3.1 fast-math-enabled=false",
      );
    }
  });
  test("equality follows the writes and their order", () => {
    const modern = metal(SELECTORS);
    const others = [
      metal(SELECTORS),
      metal([]),
      metal(SELECTORS, true),
      { ...modern, writes: modern.writes.toReversed() },
    ];
    expect(others.map((other) => equalOptions(modern, other))).toEqual([true, false, false, false]);
  });
});

test.each([
  ["strict", { correctlyRoundedDivideSqrt: true }, "-cl-fp32-correctly-rounded-divide-sqrt"],
  ["strict", { correctlyRoundedDivideSqrt: false }, ""],
  ["fast", { correctlyRoundedDivideSqrt: true }, "-cl-mad-enable"],
  ["fast", { correctlyRoundedDivideSqrt: true, majorVersion: 2 }, "-cl-mad-enable -g"],
])("OpenCL %s with line information on %j", (math, device, line) => {
  const options = openclOptions({ math, device, lineInfo: true });
  expect(options.args).toEqual(words(line));
  expect(options.preamble).toBe(math === "strict" ? "#pragma OPENCL FP_CONTRACT OFF\n" : "");
  expect(renderOptions(options).includes("FP_CONTRACT OFF")).toBe(math === "strict");
  expect(pinsContractionOff(options)).toBe(math === "strict");
});

const everything = { roundingModeRTE: true, signedZeroInfNanPreserve: true, denormPreserve: true, fma: true };

test.each([
  [{ math: "strict", device: {} }, "NoContraction"],
  [
    { math: "strict", device: { 32: everything } },
    "NoContraction RoundingModeRTE=32 SignedZeroInfNanPreserve=32 DenormPreserve=32 OpFmaKHR=32",
  ],
  [
    { math: "strict", device: { 32: { roundingModeRTE: true }, 64: { denormPreserve: true } } },
    "NoContraction RoundingModeRTE=32 DenormPreserve=64",
  ],
  [
    { math: "strict", device: { 16: everything }, widths: [32], lineInfo: true },
    "NoContraction debug-instructions",
  ],
  [
    { math: "fast", device: { 32: everything } },
    "NoContraction SignedZeroInfNanPreserve=32 native-functions",
  ],
])("SPIR-V case %#", (request, line) => {
  expect(renderOptions(spirvOptions(request))).toBe(line);
});

test.each([
  ["strict", { fusedFma: true, reassociates: false }, "fma=native results=plain functions=exact"],
  ["strict", { fusedFma: false, reassociates: true }, "fma=emulated results=pinned functions=exact"],
  ["fast", { fusedFma: false, reassociates: true }, "fma=native results=pinned functions=native"],
])("WGSL %s on %j", (math, device, line) => {
  expect(renderOptions(wgslOptions({ math, device }))).toBe(line);
});

const toolchains = [nvrtcOptions, hiprtcOptions, clangOptions, openclOptions, spirvOptions, wgslOptions];
const yesOrNo = fc.boolean();
const requests = fc.record({
  math: fc.constantFrom("strict", "fast"),
  debugInfo: yesOrNo,
  lineInfo: yesOrNo,
  includeDirectories: fc.array(fc.constantFrom("a", "b", "a -Ib", 'a" "-Ib', "a\nb", "\u2028\x9b"), {
    maxLength: 2,
  }),
  targets: fc.subarray(["gfx1102", "gfx90a"]),
  device: fc.record({
    correctlyRoundedDivideSqrt: yesOrNo,
    fusedFma: yesOrNo,
    reassociates: yesOrNo,
    32: fc.record({ fma: yesOrNo }),
  }),
});

test("no request allows reassociation", () => {
  const forbidden = [
    NVRTC_REASSOCIATION_OPTION,
    "-fassociative-math",
    "-cl-unsafe-math-optimizations",
    "-cl-fast-relaxed-math",
  ];
  for (const request of fc.sample(requests, { seed: 1, numRuns: 200 })) {
    for (const { args = [] } of toolchains.map((options) => options(request))) {
      expect(args.filter((arg) => forbidden.includes(arg))).toEqual([]);
      expect(args.lastIndexOf("-ffast-math")).toBeLessThanOrEqual(args.lastIndexOf("-fno-associative-math"));
    }
    expect(spirvOptions(request).decorations).toEqual(["NoContraction"]);
    expect(wgslOptions(request).pinResults).toBe(request.device.reassociates);
  }
});

test("a regime is one printable line, and different options never share one", () => {
  const seen = new Map();
  for (const request of fc.sample(requests, { seed: 2, numRuns: 1000 })) {
    for (const options of toolchains.map((make) => make(request))) {
      expect(regime(options)).toMatch(/^[ -~]+$/);
      expect(seen.get(regime(options)) ?? options).toEqual(options);
      seen.set(regime(options), options);
    }
  }
});

test("a misspelt policy or an empty include directory is refused", () => {
  for (const options of toolchains)
    expect(() => options({ math: "Strict", device: {} })).toThrow('not "Strict"');
  expect(() => clangOptions({ math: "strict", includeDirectories: [""] })).toThrow("cannot be empty");
});

test("the README's example prints what it says", async () => {
  const [code] = examples("README.md");
  const said = [...code.matchAll(/^\/\/ (.*\n)/gm)].map(([, line]) => line);
  expect(said).toHaveLength(3);
  expect((await runExample(code)).stdout).toBe(said.join(""));
});
