import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Command, InvalidArgumentError } from "commander";
import { notMeasured, type Context } from "./cases/case.js";
import { exactnessCases } from "./cases/exactness.js";
import { growthCases } from "./cases/growth.js";
import { optimisationCases } from "./cases/optimisations.js";
import { gpuCases, processorCases } from "./cases/peers.js";
import { subnormalCases } from "./cases/subnormals.js";
import type { Product } from "./protocol.js";
import { Track } from "./race.js";
import {
  readResults,
  renderResults,
  writePage,
  writePlot,
  writeResults,
  type Result,
} from "./report/write.js";

const CASES = [
  ...processorCases,
  ...gpuCases,
  ...exactnessCases,
  ...subnormalCases,
  ...optimisationCases,
  ...growthCases,
];
const REQUEST_MS = 60_000;

const inCheckout = (path: string): string => fileURLToPath(new URL(`../../../${path}`, import.meta.url));
const ownPython = inCheckout(".drivers/python/bin/python");

function parseSeconds(text: string): number {
  if (Number(text) > 0) return Number(text);
  throw new InvalidArgumentError("It must be a positive number.");
}

/** Lines of `set,m,n,k,transpose_a,transpose_b`, under a header. */
function readShapes(path: string): Product[] {
  const lines = existsSync(path) ? readFileSync(path, "utf8").trim().split(/\r?\n/).slice(1) : [];
  return lines.map((line) => {
    const [, m, n, k, a, b] = line.split(",");
    return {
      kind: "product",
      m: Number(m),
      n: Number(n),
      k: Number(k),
      transposeA: a === "true",
      transposeB: b === "true",
    };
  });
}

const program = new Command("samebit-compare")
  .description("Runs Samebit and its peers in turns, and prints a table.")
  .argument("[cases...]", "the cases whose names start with these; all when left out")
  .option("--list", "list the cases' names")
  .option("--quick", "small sizes, and software drivers in place of GPUs: only to see that it runs")
  .option("--lavapipe", "use the software Vulkan driver that `pnpm drivers` installs")
  .option(
    "--python <program>",
    "with NumPy on OpenBLAS, or PyTorch",
    existsSync(ownPython) ? ownPython : "python3",
  )
  .option(
    "--deepbench <file>",
    "DeepBench's shapes as CSV",
    inCheckout("../shared/data/deepbench/shapes.csv"),
  )
  .option("--budget <seconds>", "take fewer turns, and start no case after this long", parseSeconds)
  .option("--out <folder>", "for results.json, results.md and results.svg", inCheckout("apps/bench/build"))
  .option("--keep", "keep the folder's earlier results for the cases that are not run")
  .option("--docs", "also write docs/performance.md's table and plot")
  .parse();
const options = program.opts<
  Record<"python" | "deepbench" | "out", string> &
    Partial<Record<"list" | "quick" | "lavapipe" | "keep" | "docs", true>> & { budget?: number }
>();
const { quick = false, budget = Infinity, out } = options;

const unknown = program.args.find((start) => !CASES.some(({ id }) => id.startsWith(start)));
if (unknown !== undefined) program.error(`No case starts with "${unknown}"; --list names them`);
if (options.docs && (quick || (program.args.length > 0 && !options.keep)))
  program.error(
    "--docs needs every case at its full size: leave out --quick, and add --keep to a choice of cases",
  );
if (options.keep && !existsSync(join(out, "results.json")))
  program.error(`--keep: ${out} has no results.json`);
const chosen = CASES.filter(
  ({ id }) => program.args.length === 0 || program.args.some((start) => id.startsWith(start)),
);

async function compareAll(): Promise<void> {
  const environment = options.lavapipe ? (await import("@samebit/drivers")).driverEnvironment() : {};
  const track = new Track({ python: options.python, environment, timeoutMs: REQUEST_MS });
  const pace = quick ? { rounds: 1, turnMs: 2 } : { rounds: budget < Infinity ? 7 : 21, turnMs: 80 };
  const context: Context = { track, pace, quick, deepbench: readShapes(options.deepbench) };
  const byId = new Map((options.keep ? readResults(out) : []).map((result) => [result.id, result]));
  const results = (): Result[] => CASES.flatMap(({ id }) => byId.get(id) ?? []);

  for (const [at, one] of chosen.entries()) {
    const { id } = one;
    console.error(`[${at + 1}/${chosen.length}] ${Math.round(process.uptime())} s: ${id}`);
    const { rows, standings } =
      process.uptime() < budget
        ? await one.run(context)
        : { rows: [notMeasured(id, "out of time")], standings: [] };
    const shrunk = rows.map((row) => ({
      ...row,
      title: `shrunk: ${row.title}`,
      plotLabel: row.plotLabel && `shrunk: ${row.plotLabel}`,
      target: undefined,
    }));
    byId.set(id, { id, rows: quick ? shrunk : rows, standings });
    // After each case, so that a run that is cut short leaves what it had.
    writeResults(out, results());
  }
  track.clear();
  writePlot(join(out, "results.svg"), results());
  if (options.docs) {
    writePage(inCheckout("docs/performance.md"), results());
    writePlot(inCheckout("docs/performance.svg"), results());
  }
  console.log(renderResults(results()));
  const cells = chosen.flatMap(({ id }) => byId.get(id)?.rows ?? []).map((row) => row.ours);
  if (cells.some((cell) => /^failed|\(its process ended\)/.test(cell))) process.exitCode = 1;
}

if (options.list) console.log(chosen.map(({ id }) => id).join("\n"));
else await compareAll();
