// Imports point one way. Each entry lists the workspace packages that a folder's source may import.

const contract = ["kernel", "plugin-api", "env-registry", "compiler-options"];

const layers = [
  { folder: "packages/env-registry", allowed: [], browser: true },
  { folder: "packages/policy", allowed: [], browser: true },
  { folder: "packages/compiler-options", allowed: [], browser: true },
  { folder: "packages/disk-cache", allowed: [] },
  { folder: "packages/matrix-files", allowed: [] },
  { folder: "packages/kernel", allowed: [], browser: true },
  { folder: "packages/plugin-api", allowed: contract, browser: true },
  { folder: "packages/lowering", allowed: contract, browser: true },
  { folder: "packages/generators", allowed: [...contract, "lowering"], browser: true },
  {
    folder: "packages/core",
    allowed: [...contract, "lowering", "generators", "policy", "disk-cache"],
    browser: true,
  },
  { folder: "packages/conformance", allowed: [...contract, "lowering", "generators", "core"] },
  { folder: "packages/backends/{cpu-reference,webgpu}", allowed: contract, browser: true },
  { folder: "packages/backends/{vulkan-addon,opencl-ffi}", allowed: contract },
];

// Only the package's `node` export condition reaches this folder.
layers.push({ folder: "packages/backends/webgpu", within: "src/node", allowed: contract });

export const importDirections = layers.map(({ folder, within = "src", allowed, browser }) => ({
  files: [`${folder}/${within}/**`],
  rules: {
    "no-restricted-imports": [
      "error",
      {
        patterns: [
          {
            regex: `^@samebit/(?!(${allowed.join("|")})(/|$))`,
            message: `${folder} may import only: ${allowed.join(", ") || "no other Samebit package"}.`,
          },
          { regex: "^(\\.\\./)+[^.]*/(src|dist)/", message: "Import another package by its name." },
          ...(browser ? [{ regex: "^node:", message: "Browsers load this package." }] : []),
        ],
      },
    ],
  },
}));
