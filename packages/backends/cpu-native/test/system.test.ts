// What the backend makes of machines other than this one.

import { describe, expect, onTestFinished, test, vi } from "vitest";
import { testContext } from "@samebit/harness";
import { probe } from "../src/adapters.js";
import { native } from "../src/index.js";
import { cpuQuota, memoryHeadroom } from "../src/system/cgroup.js";
import { x64 } from "../src/x64/index.js";
import { describeProcessor } from "../src/x64/runtime/detect.js";

describe("control groups", () => {
  const reading = (files) => (path) => files[path] ?? "";
  const unified = (group, root = "/") => ({
    "/proc/self/cgroup": `0::${group}\n`,
    "/proc/self/mountinfo": `29 23 0:26 / /tmp rw - tmpfs tmpfs rw\n35 24 0:30 ${root} /cg rw shared:9 - cgroup2 cgroup2 rw,nsdelegate\n`,
  });
  const legacy = {
    "/proc/self/cgroup": "5:cpuset:/other\n4:memory:/docker/ab\n3:cpu,cpuacct:/docker/ab\n0::/\n",
    "/proc/self/mountinfo": [
      "39 36 0:35 / /cg/cpuset rw - cgroup cgroup rw,cpuset",
      "37 36 0:33 /docker/ab /cg/cpu,cpuacct ro master:11 - cgroup cgroup rw,cpu,cpuacct",
      "40 36 0:36 / /cg/memory rw - cgroup cgroup rw,memory",
      "46 36 0:42 / /cg/unified rw - cgroup2 cgroup2 rw",
    ].join("\n"),
  };

  test.for([
    ["none", {}, Infinity],
    ["version 2, no quota", { ...unified("/"), "/cg/cpu.max": "max 100000\n" }, Infinity],
    ["version 2, in a namespace", { ...unified("/"), "/cg/cpu.max": "150000 100000\n" }, 1.5],
    [
      "version 2, an ancestor's quota",
      { ...unified("/a/b"), "/cg/a/cpu.max": "100000 50000\n", "/cg/a/b/cpu.max": "800000 100000\n" },
      2,
    ],
    ["version 2, mounted at the group", { ...unified("/a/b", "/a/b"), "/cg/cpu.max": "50000 100000\n" }, 0.5],
    ...[
      ["300000", 3],
      ["-1", Infinity],
    ].map(([quota, cores]) => [
      `version 1, a quota of ${quota}`,
      {
        ...legacy,
        "/cg/cpu,cpuacct/cpu.cfs_quota_us": `${quota}\n`,
        "/cg/cpu,cpuacct/cpu.cfs_period_us": "100000\n",
      },
      cores,
    ]),
  ])("the processor quota: %s", ([, files, cores]) => expect(cpuQuota(reading(files))).toBe(cores));

  test.for([
    ["none", {}, Infinity],
    [
      "version 2",
      {
        ...unified("/a/b"),
        "/cg/a/b/memory.max": "max\n",
        "/cg/a/memory.max": "1000\n",
        "/cg/a/memory.current": "900\n",
        "/cg/a/memory.stat": "anon 500\nfile 400\nshmem 70\ninactive_file 300\nactive_file 30\n",
      },
      430,
    ],
    [
      "version 1",
      {
        ...legacy,
        "/cg/memory/memory.limit_in_bytes": "9223372036854771712\n",
        "/cg/memory/docker/ab/memory.limit_in_bytes": "1000\n",
        "/cg/memory/docker/ab/memory.usage_in_bytes": "900\n",
        "/cg/memory/docker/ab/memory.stat": "inactive_file 1\ntotal_inactive_file 20\ntotal_active_file 3\n",
      },
      123,
    ],
  ])("the memory that is left: %s", ([, files, bytes]) =>
    expect(memoryHeadroom(reading(files))()).toBe(bytes),
  );
});

describe("instruction sets", () => {
  /** From leaf 1's ecx, leaf 7's registers, and XCR0. */
  function setsOf({
    ecx,
    ebx,
    saved,
    lastLeaf = 13,
    lazily = false,
    ecx7 = 0,
    lastSubleaf = 0,
    subleafEax = 0,
  }) {
    const leaves = {
      0: [lastLeaf, 0, 0, 0],
      1: [0, 0, ecx, 0],
      7: [lastSubleaf, ebx, ecx7, 0],
      0x80000000: [0x80000001, 0, 0, 0],
      0x80000001: [0, 0, 0x121, 0],
    };
    return describeProcessor({
      cpuid: (leaf, subleaf) => (subleaf ? [subleafEax, 0, 0, 0] : leaves[leaf]),
      savedState: () => saved ?? expect.fail("xgetbv would fault"),
      enablesAvx512Lazily: () => lazily,
    }).sets;
  }
  const haswell = { ecx: 0x7ffafbff, ebx: 0x000027ab, saved: 0x07 };
  const skylakeServer = { ecx: 0x7ffefbff, ebx: 0xd39ffffb, saved: 0xff };

  test.for([
    ["Haswell", haswell, ["avx2"]],
    ["Skylake's server cores", skylakeServer, ["avx2", "avx512"]],
    [
      "Knights Landing, which has no VL, BW or DQ",
      { ecx: 0x7ff8f3bf, ebx: 0x1c0d23ab, saved: 0xe7 },
      ["avx2"],
    ],
    ["AVX-512 VNNI", { ...skylakeServer, ecx7: 1 << 11 }, ["avx2", "avx512", "avx512-vnni"]],
    [
      "the same, where its registers are not saved",
      { ...skylakeServer, ecx7: 1 << 11, saved: 0x07 },
      ["avx2"],
    ],
    ["AVX-VNNI", { ...haswell, lastSubleaf: 1, subleafEax: 1 << 4 }, ["avx2", "avx2-vnni"]],
    ["the same bit in a subleaf that does not exist", { ...haswell, subleafEax: 1 << 4 }, ["avx2"]],
    ["Ivy Bridge", { ecx: 0x7fbae3ff, ebx: 0x00000281, saved: 0x07 }, []],
    ["a system that does not save AVX-512's registers", { ...skylakeServer, saved: 0x07 }, ["avx2"]],
    [
      "one that saves them from their first use",
      { ...skylakeServer, saved: 0x07, lazily: true },
      ["avx2", "avx512"],
    ],
    ["one that does not save AVX's", { ...haswell, saved: 0x03 }, []],
    ["one with XSAVE off", { ecx: haswell.ecx & ~(2 ** 27), ebx: haswell.ebx }, []],
    ["firmware that hides leaf 7", { ...haswell, lastLeaf: 3 }, []],
  ])("%s", ([, registers, sets]) => expect(setsOf(registers)).toEqual(sets));

  test("with none, the probe says what is needed", () => {
    const old = { ...x64, detect: () => ({ name: "Core 2", sets: [] }) };
    expect(probe(old, testContext())).toMatchObject({
      available: false,
      reason: expect.stringMatching(/AVX2.*Core 2/),
      remedy: expect.stringContaining("cpu backend"),
    });
  });

  test("on another architecture, it says which", async () => {
    const arch = vi.spyOn(process, "arch", "get").mockReturnValue("arm64");
    onTestFinished(() => arch.mockRestore());
    expect(await native().probe(testContext())).toMatchObject({
      available: false,
      reason: expect.stringContaining("arm64"),
    });
  });
});
