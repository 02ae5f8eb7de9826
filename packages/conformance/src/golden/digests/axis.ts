// Written by scripts/write-golden.js.

// prettier-ignore
export const digests: Readonly<Record<string, string>> = {
};
