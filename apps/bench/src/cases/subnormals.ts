// What keeping subnormals costs on a device that flushes them.

import type { Product, Task } from "../protocol.js";
import { samebit, square, type Case } from "./case.js";
import { compareSettings } from "./settings.js";

/** At most 1.1 times the time. */
const TARGET = 0.91;

const subject = samebit("vulkan");
const baseline = samebit("vulkan", { label: '`subnormals: "device"`', subnormals: "device" });
/** Neither operand's scan is kept from the run before. */
const product: Product = { ...square(512), mode: "new-operands" };

function cost(name: string, title: string, task: Task, target?: number): Case {
  return compareSettings({ id: `subnormals-${name}`, title, task, subject, baseline, target });
}

/** The device's own result would be wrong for the smaller operands, so it is timed on ordinary ones. */
function scaled(name: string, title: string, exponent: number): Case {
  const small = { ...subject, task: { ...product, exponent } };
  return compareSettings({ id: `subnormals-${name}`, title, task: product, subject: small, baseline });
}

export const subnormalCases: readonly Case[] = [
  cost("product", "512³ of new operands", product, TARGET),
  cost("transformer", "transformer block", { kind: "program", name: "transformer", m: 128 }, TARGET),
  cost("softmax", "softmax 1024²", { kind: "softmax", m: 1024, n: 1024 }),
  cost("kernel", "a user's 16-tap filter of 2²⁰", { kind: "program", name: "filter", m: 2 ** 20 }),
  scaled("repaired", "512³ of operands near 2⁻⁴⁰", -40),
  scaled("worst", "512³, every sum subnormal", -66),
];
