import { examples, runExample } from "@samebit/vitest-config/docs";
import { expect, test } from "vitest";

test("the README's example prints what it says", async () => {
  const [example] = examples(new URL("../README.md", import.meta.url));
  expect((await runExample(example)).stdout).toBe("[ 'x: f32' ]\n[ 2, 6 ]\n");
});
