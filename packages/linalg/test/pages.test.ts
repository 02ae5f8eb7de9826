import { examples, runExample } from "@samebit/vitest-config/docs";
import { expect, test } from "vitest";

test.each([
  ["../README.md", "[ 1, 2 ]\n"],
  ["../../../docs/linalg.md", "[ 1, 2 ] [ 8, 22 ]\nsingular\n"],
])("the example of %s prints what it says", async (page, printed) => {
  const [code] = examples(new URL(page, import.meta.url));
  expect((await runExample(code)).stdout).toBe(printed);
});
