// GNU's assembler and disassembler, as independent readers of listings and of machine code.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { available, findProgram } from "@samebit/drivers";

export const hasBinutils = () =>
  process.arch === "x64" &&
  available("GNU binutils", ["as", "objcopy", "objdump"].every(findProgram), "install binutils");

function inTemporaryFolder(work) {
  const cwd = mkdtempSync(join(tmpdir(), "samebit-binutils-"));
  const run = (program, ...options) =>
    execFileSync(program, options, { cwd, encoding: "utf8", maxBuffer: 2 ** 30 });
  try {
    return work(run, (name) => join(cwd, name));
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

export function assemble(listing) {
  return inTemporaryFolder((run, path) => {
    writeFileSync(path("code.s"), `.intel_syntax noprefix\n${listing}\n`);
    run("as", "--64", "--fatal-warnings", "code.s", "-o", "code.o");
    run("objcopy", "-O", "binary", "-j", ".text", "code.o", "code.bin");
    return readFileSync(path("code.bin"));
  });
}

/** Each instruction's bytes and text. */
export function disassemble(code) {
  const output = inTemporaryFolder((run, path) => {
    writeFileSync(path("code.bin"), code);
    return run(
      "objdump",
      "-Dz",
      "-b",
      "binary",
      "-m",
      "i386:x86-64",
      "-M",
      "intel",
      "--insn-width=15",
      "code.bin",
    );
  });
  const lines = [...output.matchAll(/^ *[\da-f]+:\t(.*)\t(.*)$/gm)];
  return lines.map(([, bytes, text]) => ({ bytes: bytes.trim(), text: text.trim() }));
}

const FLOAT_PREDICATES = `eq lt le unord neq nlt nle ord eq_uq nge ngt false neq_oq ge gt true
  eq_os lt_oq le_oq unord_s neq_us nlt_uq nle_uq ord_s eq_us nge_uq ngt_uq false_os neq_os ge_oq gt_oq true_us`.split(
  /\s+/,
);

/** The size that a negative immediate is extended to, which is that of the first operand. */
function operandBits(text) {
  if (/^[vk]/.test(text) || / byte ptr/.test(text)) return 8;
  if (/ word ptr/.test(text)) return 16;
  return /^(lock )?\w+ (dword|e|r\d+d)/.test(text) ? 32 : 64;
}

/** One spelling for what objdump and a listing write differently: spaces, numbers, labels and predicates. */
function normalise(text) {
  return text
    .replace(/\bL([\da-f]+)\b/g, "0x$1")
    .replace(
      /\[rip\+(0x\w+)([+-]\w+)?\](?!.*#)/,
      (_, label, offset = "0") => `[${Number(label) + signed(offset)}]`,
    )
    .replace(
      /\[rip\+\w+\](.*?)\s*# (\w+)/,
      (_, rest, target) => `[${BigInt.asIntN(64, BigInt(target))}]${rest}`,
    )
    .toLowerCase()
    .replace(/\s+/g, " ")
    .replaceAll(", ", ",")
    .replace(/^(\{evex\} )|(?<=^mov)abs/, "")
    .replace("rep movs byte ptr es:[rdi],byte ptr ds:[rsi]", "rep movsb")
    .replace(/^(vcmp)(\w+)(p[sd] .*)|^(vpcmp)(eq|n?l[te]|neq)(u?d k.*)/, (_, ...groups) => {
      const [stem, predicate, rest] = groups.slice(0, 6).filter(Boolean);
      return `${stem}${rest},${FLOAT_PREDICATES.indexOf(predicate)}`;
    })
    .replace(/0x[\da-f]+/g, (digits) => String(BigInt(digits)))
    .replace("+0]", "]")
    .replace(/,(-\d+)$/, (_, value, at, whole) => `,${BigInt.asUintN(operandBits(whole), BigInt(value))}`);
}

const signed = (text) => (text.startsWith("-") ? -Number(text.slice(1)) : Number(text.replace("+", "")));

const isPadding = (text) => /^(nop|xchg +ax,ax)/.test(text);

/** The instructions before a listing's data, as the listing has them and as objdump reads them in the code. */
export function readBothWays(code, listing) {
  const lines = listing.split(/^ *\.byte/m)[0].match(/(?<=^ {2})[a-z{].*/gm);
  const decoded = disassemble(code).filter(({ text }) => !isPadding(text));
  return {
    listed: lines.map(normalise),
    decoded: decoded.slice(0, lines.length).map(({ text }) => normalise(text)),
  };
}
