// The `samebit-conformance` command. Results go to stdout, and it exits with 1 where the plugin falls short.

import { existsSync } from "node:fs";
import { pathToFileURL } from "node:url";
import type { Plugin } from "@samebit/plugin-api";
import { Command, InvalidArgumentError } from "commander";
import { resolve } from "import-meta-resolve";
import { demand, messageOf } from "./check.js";
import { fuzz, type FuzzReport } from "./fuzz/fuzz.js";
import { runConformance, type ConformanceReport } from "./run.js";
import { soak } from "./soak.js";
import { Subject } from "./subject.js";

interface Flags {
  readonly device?: string;
  readonly json?: boolean;
  readonly only?: RegExp;
  readonly seed: number;
  readonly kernels: number;
  readonly launches: number;
}

interface Verdict {
  readonly passed: boolean;
  readonly data: object;
  readonly lines: readonly string[];
}

/** A file, or a package as the working directory sees it. */
async function importPlugin(module: string): Promise<Plugin> {
  const isFile = /[./\\]/.test(module) && existsSync(module);
  const url = isFile ? pathToFileURL(module).href : resolve(module, pathToFileURL("./").href);
  const namespace = (await import(url)) as Record<
    string,
    Plugin | (() => Plugin | Promise<Plugin>) | undefined
  >;
  const names = Object.keys(namespace);
  const chosen = namespace[names.length === 1 ? names.join() : "default"];
  const plugin = typeof chosen === "function" ? await chosen() : chosen;
  demand(
    typeof plugin?.probe === "function",
    `${module} must export a plugin, or a function that gives one, as its default`,
  );
  return plugin;
}

function count(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number from 1 to 999999999.");
}

function describeChecks({ device, notes, results, counts }: ConformanceReport): string[] {
  const others = results.filter(({ outcome }) => outcome !== "passed");
  return [
    ...(device ? [`${device.id}: ${device.capabilities.name} (${device.capabilities.driver})`] : []),
    ...others.map(({ outcome, name, detail = "" }) => `${outcome}: ${name}: ${detail}`),
    ...notes.map((note) => `note: ${note}`),
    `${counts.passed} passed, ${counts.failed} failed, ${counts.unsupported} unsupported`,
  ];
}

const tally = ({ kernels, modules, findings }: FuzzReport): string =>
  `${kernels} kernels in ${modules} modules matched; ${findings.length} modules did not`;

async function fuzzPlugin(
  plugin: Plugin,
  interpreter: Plugin,
  { device, seed, kernels }: Flags,
): Promise<Verdict> {
  const [subject, reference] = [await Subject.open(plugin, { device }), await Subject.open(interpreter)];
  let reported = 0;
  function onProgress(report: FuzzReport): void {
    for (const finding of report.findings.slice(reported))
      console.error(`seed ${finding.seed}: ${finding.problem}`);
    reported = report.findings.length;
    if (report.modules % 20 === 0) console.error(tally(report));
  }
  const report = await fuzz(subject, reference, { seed, kernels, onProgress });
  await Promise.all([subject.close(), reference.close()]);
  const findings = report.findings.map(
    (finding) => `seed ${finding.seed}: ${finding.problem}\n${finding.alone ?? ""}`,
  );
  return { passed: findings.length === 0, data: report, lines: [...findings, tally(report)] };
}

/** `interpreter` is what random kernels are compared with. */
export async function main(interpreter: Plugin): Promise<void> {
  const program = new Command("samebit-conformance").description("Tests a Samebit backend.");
  function command(
    name: string,
    summary: string,
    act: (plugin: Plugin, flags: Flags) => Promise<Verdict>,
  ): Command {
    return program
      .command(name, { isDefault: name === "check" })
      .description(summary)
      .argument("<module>", "a file or package that exports the plugin")
      .option("--device <id>", "a device other than the plugin's best")
      .option("--json", "print the report as JSON")
      .action(async (module: string, flags: Flags) => {
        const { passed, data, lines } = await act(await importPlugin(module), flags);
        console.log(flags.json ? JSON.stringify(data, undefined, 2) : lines.join("\n"));
        process.exitCode = passed ? 0 : 1;
      });
  }

  command("check", "run the conformance checks", async (plugin, { device, only }) => {
    const report = await runConformance(plugin, { device, only });
    return { passed: report.conforms, data: report, lines: describeChecks(report) };
  }).option("--only <pattern>", "run the checks whose names match", (pattern) => new RegExp(pattern));

  command("fuzz", "compare random kernels with the interpreter", (plugin, flags) =>
    fuzzPlugin(plugin, interpreter, flags),
  )
    .option("--kernels <count>", "how many to compare", count, 20_000)
    .option("--seed <number>", "the first module's seed", count, 1);

  command(
    "soak",
    "make many launches, and watch memory",
    async (plugin, { device = plugin.name, launches }) => {
      const report = await soak({ backends: [plugin], device }, launches);
      const line = `${report.launches} launches; memory ${report.flat ? "is flat" : "grows"}: ${report.residentMiB.join(" ")} MiB`;
      return {
        passed: report.flat,
        data: report,
        lines: [line, `of which JavaScript objects: ${report.heapMiB.join(" ")} MiB`],
      };
    },
  ).option("--launches <count>", "how many to make", count, 1_000_000);

  try {
    await program.parseAsync();
  } catch (error) {
    program.error(`error: ${messageOf(error)}`);
  }
}
