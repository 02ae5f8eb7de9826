// The options on a real clang. It only writes assembly, so it needs no GPU and no target's libraries.

import { execFileSync, spawnSync } from "node:child_process";
import { available, findProgram } from "@samebit/drivers";
import { describe, expect, test } from "vitest";
import { clangOptions, hiprtcOptions, openclOptions, pinsContractionOff } from "../src/index.js";

const clang = findProgram("clang");
const compile = (input, args) =>
  execFileSync(clang, [...args, "-O2", "-S", "-o", "-", "-"], { input, encoding: "utf8", stdio: "pipe" });
const isRecent = () => Number.parseInt(execFileSync(clang, ["-dumpversion"], { encoding: "utf8" })) >= 18;

describe.runIf(available("clang", clang, "install your system's clang package"))("clang", () => {
  describe.each([
    ["x86-64", ["--target=x86_64-linux-gnu", "-mfma"]],
    ["arm64", ["--target=aarch64-linux-gnu"]],
  ])("C for %s", (_, target) => {
    const assembly = (sum, args) =>
      compile(`float f(float a, float b, float c) { return ${sum}; }`, ["-x", "c", ...target, ...args]);
    const fuses = (args) => /fmadd/.test(assembly("a * b + c", args));
    const regroups = (args) => !/\s(vsubss|fsub)\s/.test(assembly("(a + b) - a", args));
    const [strict, fast] = ["strict", "fast"].map((math) => ["-Werror", ...clangOptions({ math }).args]);

    test("only fast math fuses", () => {
      expect([strict, fast].map(fuses)).toEqual([false, true]);
    });
    test("neither policy reassociates, as bare -ffast-math does", () => {
      expect([strict, fast, ["-ffast-math"]].map(regroups)).toEqual([false, false, true]);
    });
    test("it fuses exactly where contraction is not pinned off", () => {
      const choices = ["-ffp-contract=off", "-ffp-contract=on", "-ffp-contract=fast", "-ffast-math"];
      for (const args of choices.flatMap((first) => choices.map((second) => [first, second]))) {
        // The README's stated limit: clang 14's code generator still acts on the earlier -ffast-math.
        if (args.join(" ") === "-ffast-math -ffp-contract=off" && !isRecent()) continue;
        expect(fuses(args), args.join(" ")).toBe(!pinsContractionOff({ toolchain: "clang", args }));
      }
    });
    test.each([{ debugInfo: true }, { lineInfo: true }])("%j gives line information", (request) => {
      const hasLines = (args) => /\.loc\s/.test(assembly("a", args));
      expect([strict, clangOptions({ math: "strict", ...request }).args].map(hasLines)).toEqual([
        false,
        true,
      ]);
    });
  });

  describe("the rule for contraction, against the driver's own command line", () => {
    const PIN = "-ffp-contract=off";
    /** The compiler takes the last of these that the driver gives it. */
    function driverPins(line) {
      const { stderr } = spawnSync(clang, ["-###", "-c", "-x", "c", ...line.split(" "), "-"], {
        encoding: "utf8",
      });
      expect(stderr, line).toContain('"-cc1"');
      return stderr.match(/(?<!"-[DIo]" )"-ffp-contract=[\w-]+"/g)?.at(-1) === `"${PIN}"`;
    }
    const rulePins = (line) => pinsContractionOff({ toolchain: "clang", args: line.split(" ") });

    const SETTERS = [
      ...["off", "on", "fast"].map((value) => `-ffp-contract=${value}`),
      ...["strict", "precise", "fast"].map((value) => `-ffp-model=${value}`),
      "-ffast-math",
      "-Ofast",
      "-O2",
      "-Xclang -ffp-contract=fast",
      "-Wp,-ffp-contract=on",
    ];
    test.each(SETTERS)("%s, then each other option", (first) => {
      for (const line of SETTERS.map((second) => `${first} ${second}`))
        expect(rulePins(line), line).toBe(driverPins(line));
    });
    test.each([
      `${PIN} -Ofast -O2`,
      `${PIN} -O2 -Ofast`,
      "-Ofast -ffp-model=strict -O1",
      `${PIN} -fno-fast-math`,
      `${PIN} -fno-unsafe-math-optimizations`,
      `-I ${PIN}`,
      `${PIN} -I -ffast-math`,
    ])("%s", (line) => {
      expect(rulePins(line)).toBe(driverPins(line));
    });
    test.each([
      `${PIN} -funsafe-math-optimizations`,
      `${PIN} -ffast-math -fno-fast-math`,
      "-ffp-contract=on -ffp-model=strict -fno-unsafe-math-optimizations",
      `-cl-fast-relaxed-math ${PIN}`,
      `-Xclang -ffast-math ${PIN}`,
      `${PIN} @more-options`,
    ])("%s fuses on some releases, or may, so it is no pin", (line) => {
      expect(rulePins(line)).toBe(false);
    });
  });

  test.each([
    ["", ""],
    ["-cl-finite-math-only", ""],
    ["-cl-fast-relaxed-math", ""],
    ["-cl-unsafe-math-optimizations", ""],
    ["-ffp-contract=fast", ""],
    ["", "#pragma OPENCL FP_CONTRACT ON\n"],
  ])("OpenCL C with %j and %j added fuses only where contraction is not pinned off", (arg, line) => {
    const strict = openclOptions({ math: "strict", device: { correctlyRoundedDivideSqrt: false } });
    const options = { ...strict, args: arg ? [arg] : [], preamble: strict.preamble + line };
    const source = `${options.preamble}kernel void k(global float *p) { p[0] = p[1] * p[2] + p[3]; }`;
    const target = ["-x", "cl", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx1030", "-nogpulib"];
    const fuses = /\sv_(fma|mad|mac)\w*_f32/.test(compile(source, [...target, ...options.args]));
    expect(fuses && pinsContractionOff(options)).toBe(false);
    expect(pinsContractionOff(options)).toBe(line === "" && ["", "-cl-finite-math-only"].includes(arg));
  });

  test("OpenCL C: the pragma stops contraction", () => {
    const fuses = (math) => {
      const { preamble, args } = openclOptions({
        math,
        device: { correctlyRoundedDivideSqrt: true, majorVersion: 3 },
        debugInfo: true,
      });
      const source = `${preamble}kernel void k(global float *p) { p[0] = p[1] * p[2] + p[3]; }`;
      return /llvm\.fmuladd|fmul contract/.test(
        compile(source, ["-x", "cl", "--target=spir64", "-emit-llvm", "-Werror", ...args]),
      );
    };
    expect(["strict", "fast"].map(fuses)).toEqual([false, true]);
  });

  describe("HIP", () => {
    const source = `__attribute__((global)) void k(float *p) { p[0] = p[1] * p[2] + p[3]; }`;
    const fuses = (target, args) =>
      /\sv_(fma|mad|mac)\w*_f32/.test(
        compile(source, [
          "-x",
          "hip",
          "--cuda-device-only",
          `--offload-arch=${target}`,
          "-nogpuinc",
          "-nogpulib",
          ...args,
        ]),
      );

    test("only fast math fuses, with the options that an older clang also has", () => {
      const older = (math) =>
        hiprtcOptions({ math }).args.filter((arg) => arg !== "-fno-gpu-approx-transcendentals");
      expect(["strict", "fast"].map((math) => fuses("gfx1030", older(math)))).toEqual([false, true]);
    });
    test("only fast math fuses, with the whole vector for gfx1102", ({ skip }) => {
      skip(!isRecent(), "it needs clang 18 or later");
      const whole = (math) => hiprtcOptions({ math, targets: ["gfx1102"], lineInfo: true }).args;
      expect(["strict", "fast"].map((math) => fuses("gfx1102", whole(math)))).toEqual([false, true]);
    });
  });
});
