import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { formsOf } from "../src/x64/assembler/forms.js";
import { Assembler, gpr, Label, mask, memory, RAX, RCX, RSP, vector } from "../src/x64/assembler/index.js";
import { TABLE } from "../src/x64/assembler/table.js";
import { assemble, disassemble, hasBinutils, readBothWays } from "./binutils.js";

const SAMPLES_PER_FORM = 40;
const VECTOR_BITS = { xmm: 128, ymm: 256, zmm: 512 };

const below = (limit) => fc.constantFrom(...Array(limit).keys());

/** Around the ends of an 8-bit displacement, as it is and as EVEX scales it, and of a 32-bit one. */
function displacements(unitBytes) {
  const steps = [-129, -128, -1, 1, 127, 128];
  const edges = steps.flatMap((step) => [step, step * unitBytes, step * unitBytes + (unitBytes >> 1)]);
  return fc.oneof(fc.constant(0), fc.constantFrom(...edges), fc.constantFrom(...edges), fc.integer());
}

function addresses({ memoryBits }, label) {
  const bits = memoryBits || undefined;
  const index = fc.option(
    below(16).filter((number) => number !== RSP),
    { nil: undefined, freq: 2 },
  );
  const parts = fc.tuple(below(16), displacements(memoryBits / 8), index, fc.constantFrom(1, 2, 4, 8));
  return fc.oneof(
    {
      weight: 7,
      arbitrary: parts.map(([base, offset, index, scale]) => memory(base, offset, { index, scale, bits })),
    },
    { weight: 1, arbitrary: fc.nat(5000).map((offset) => memory(label, offset, { bits })) },
  );
}

function immediates({ immediateBits, extendedBits, fields }) {
  if (immediateBits === 64) return fc.maxSafeInteger();
  const half = 2 ** (immediateBits - 1);
  const signed = fc.oneof(fc.constantFrom(-half, -1, 0, half - 1), fc.integer({ min: -half, max: half - 1 }));
  if (extendedBits === 64) return signed;
  const unsigned = signed.map((value) => (value < 0 ? value + 2 ** extendedBits : value));
  if (extendedBits > 8) return fc.oneof(signed, unsigned);
  return fields === "RVMI" ? fc.oneof(below(32), unsigned) : unsigned;
}

function operands(form, type, label) {
  if (type === "memory") return addresses(form, label);
  if (type === "immediate") return immediates(form);
  if (type === "label") return fc.constant(label);
  if (type === "k") return below(8).map(mask);
  if (type.startsWith("r")) return below(16).map((number) => gpr(number, Number(type.slice(1))));
  return below(form.scheme === "EVEX" ? 32 : 16).map((number) => vector(number, VECTOR_BITS[type]));
}

/** Random instructions of every form of the table that `wanted` accepts. */
function assembleForms(wanted) {
  const assembler = new Assembler();
  let seed = 0;
  for (const mnemonic of Object.keys(TABLE)) {
    for (const form of formsOf(mnemonic).filter((form) => wanted(mnemonic, form))) {
      const label = new Label();
      const instructions = fc.tuple(
        form.maskable ? fc.option(fc.tuple(below(7), fc.boolean()), { freq: 2 }) : fc.constant(null),
        ...form.operands.map((types) => fc.oneof(...types.map((type) => operands(form, type, label)))),
      );
      const samples = fc.sample(instructions, { seed: ++seed, numRuns: SAMPLES_PER_FORM });
      for (const [at, [masking, ...list]] of samples.entries()) {
        if (at === SAMPLES_PER_FORM / 4) assembler.bind(label);
        if (masking === null) assembler.emit(mnemonic, ...list);
        else {
          const zeroing = masking[1] && list[0].kind === "vector";
          assembler.emitMasked(mnemonic, { mask: 1 + masking[0], zeroing }, ...list);
        }
      }
    }
  }
  return assembler;
}

function differences(actual, expected) {
  expect(actual.length).toBeGreaterThan(0);
  const pairs = expected.map((line, at) => [actual[at], line]);
  return pairs.filter(([a, b]) => a !== b).slice(0, 10);
}

describe.runIf(hasBinutils())("against binutils", () => {
  test("every form disassembles to its listing", () => {
    const assembler = assembleForms(() => true);
    const { listed, decoded } = readBothWays(assembler.finish(), assembler.listing());
    expect(differences(decoded, listed)).toEqual([]);
  });

  // objdump passes over bits that a processor refuses, such as a wrong W, and does not care for the shortest encoding.
  test("VEX and EVEX instructions have the bytes that GNU's assembler gives them", () => {
    const assembler = assembleForms((mnemonic, form) => form.scheme !== "legacy");
    // Between registers, a move has two encodings.
    const listing = assembler.listing().replace(/vmovup[sd] .mm\S+ .mm\d+$/gm, "{load} $&");
    const lines = (code) => disassemble(code).map(({ bytes, text }) => `${bytes}: ${text}`);
    expect(differences(lines(assembler.finish()), lines(assemble(listing)))).toEqual([]);
  });

  test("a backward jump is short as far as a byte reaches", () => {
    const jumpOver = (distanceBytes) => {
      const [assembler, top] = [new Assembler(), new Label()];
      assembler.bind(top);
      for (let at = 0; at < distanceBytes; at++) assembler.emit("ret");
      assembler.emit("jne", top);
      return disassemble(assembler.finish()).at(-1);
    };
    expect(jumpOver(126)).toEqual({ bytes: "75 80", text: "jne    0x0" });
    expect(jumpOver(127)).toEqual({ bytes: "0f 85 7b ff ff ff", text: "jne    0x0" });
  });

  test("padding of every size is no-ops", () => {
    const assembler = new Assembler();
    for (let count = 1; count <= 32; count++) {
      for (let at = 0; at < count; at++) assembler.emit("ret");
      assembler.align(32);
    }
    const code = assembler.finish();
    const { listed, decoded } = readBothWays(code, assembler.listing());
    expect(decoded).toEqual(listed);
    expect(code.length).toBe(32 * 32);
  });
});

test("data lies where its label says", () => {
  const [assembler, table] = [new Assembler(), new Label()];
  const bytes = Uint8Array.from({ length: 5000 }, (_, at) => at);
  assembler.emit("ret");
  assembler.align(64);
  assembler.bind(table);
  assembler.data(bytes);
  expect(assembler.offsetOf(table)).toBe(64);
  expect(assembler.finish().subarray(64)).toEqual(bytes);
});

test("a label must be bound, once", () => {
  const [assembler, label] = [new Assembler(), new Label()];
  assembler.emit("jmp", label);
  expect(() => assembler.finish()).toThrow("not bound");
  assembler.bind(label);
  expect(() => assembler.bind(label)).toThrow("twice");
});

const [eax, rax, xmm, ymm, zmm] = [
  gpr(RAX, 32),
  gpr(RAX, 64),
  vector(0, 128),
  vector(0, 256),
  vector(0, 512),
];

test.for([
  ["registers of two sizes", "add", eax, rax],
  ["vectors of two sizes", "vaddps", ymm, ymm, xmm],
  ["too few operands", "vaddps", ymm, ymm],
  ["memory of no size", "cmp", memory(RAX), 0],
  ["memory whose size the register leaves open", "vcvtpd2ps", xmm, memory(RAX)],
  ["memory of another size", "mov", eax, memory(RAX, 0, { bits: 64 })],
  ["rsp as an index", "mov", eax, memory(RAX, 0, { index: RSP })],
  ["an index on a label", "mov", eax, memory(new Label(), 0, { index: RCX })],
  ["a displacement past 32 bits", "mov", eax, memory(RAX, 2 ** 31)],
  ["an immediate past 32 bits", "mov", eax, 2 ** 32],
  ["an immediate that would be sign-extended", "and", rax, 2 ** 31],
  ["a fraction", "add", eax, 0.5],
  ["a register that does not exist", "add", eax, gpr(16, 32)],
  ["a register with no number", "vaddps", ymm, ymm, vector(undefined, 256)],
  ["a high register without an EVEX form", "vpand", ymm, ymm, vector(16, 256)],
  ["a length that the instruction lacks", "vpermps", xmm, xmm, xmm],
])("refuses %s", ([, mnemonic, ...list]) => {
  expect(() => new Assembler().emit(mnemonic, ...list)).toThrow("Cannot encode");
});

test.for([
  ["k0", "vaddps", { mask: 0, zeroing: false }, zmm, zmm, zmm],
  ["zeroing memory", "vmovups", { mask: 1, zeroing: true }, memory(RAX), zmm],
  ["zeroing a mask", "vpcmpd", { mask: 1, zeroing: true }, mask(1), zmm, zmm, 0],
  ["an instruction that takes none", "vmovd", { mask: 1, zeroing: false }, xmm, eax],
])("refuses to mask with %s", ([, mnemonic, masking, ...list]) => {
  expect(() => new Assembler().emitMasked(mnemonic, masking, ...list)).toThrow("Cannot encode");
});

test("without EVEX, whatever needs it is refused", () => {
  const assembler = new Assembler({ evex: false });
  assembler.emit("vaddps", ymm, ymm, vector(15, 256));
  for (const emit of [
    () => assembler.emit("vaddps", zmm, zmm, zmm),
    () => assembler.emit("vaddps", ymm, ymm, vector(16, 256)),
    () => assembler.emit("vpord", ymm, ymm, ymm),
    () => assembler.emit("vpslld", ymm, memory(RAX), 1),
    () => assembler.emit("kmovw", mask(1), eax),
    () => assembler.emitMasked("vaddps", { mask: 1, zeroing: false }, ymm, ymm, ymm),
  ]) {
    expect(emit).toThrow("without AVX-512");
  }
});
