// Reads a list of arguments as clang's driver does, in `RenderFloatingPointOptions`. Where releases of clang
// disagree, or the list does not show everything, contraction does not count as pinned off.

export const NO_CONTRACTION = "-ffp-contract=off";
const STRICT_MODEL = "-ffp-model=strict";

/** Each sets contraction, unless a later one does. */
const SETS_CONTRACTION = /^-(ffp-contract=.*|ffp-model=.*|ffast-math|funsafe-math-optimizations|Ofast)$/;
/** Each goes back to the last `-ffp-contract`, or to clang's default. */
const RESETS_CONTRACTION = /^-fno-(fast-math|unsafe-math-optimizations)$/;
const OPTIMISATION_LEVEL = /^(-O(\d*|[sgz]|fast)|--optimize(=.*)?)$/;

/** Each takes the next argument as its value, which is then no option of the driver's. */
const TAKES_VALUE = /^-(X[^=]*|mllvm|[DIULlox]|include|imacros|i(system|quote|dirafter|sysroot)|M[FTQ])$/;
/** Each hands options straight to the compiler, or to one side of an offloading build. */
const FORWARDS = /^-(X|Wp,|mllvm)/;
/** Each acts wherever it stands. A response file or a configuration file may hold anything. */
const OVERRIDES = /^(@|--config|-cl-(fast-relaxed-math|unsafe-math-optimizations)$)/;

/** Whether the text holds an option that can allow contraction. */
export function mentionsContraction(text: string): boolean {
  return /fp-contract=(?!off)|-ffp-model=(?!strict)|-ffast-math|-Ofast|-funsafe-math|unsafe-fp-math|-cl-(fast-relaxed|unsafe)-math/.test(
    text,
  );
}

/** One entry for each option, with a separate value joined to it by a space. */
function optionsOf(args: readonly string[]): string[] {
  const options: string[] = [];
  for (let at = 0; at < args.length; at++) {
    const arg = args[at] ?? "";
    options.push(TAKES_VALUE.test(arg) ? `${arg} ${args[++at] ?? ""}` : arg);
  }
  return options;
}

/** Silence is no pin: clang's default differs by version and by language. */
export function clangPinsContraction(args: readonly string[]): boolean {
  const options = optionsOf(args);
  if (
    options.some((option) => OVERRIDES.test(option) || (FORWARDS.test(option) && mentionsContraction(option)))
  )
    return false;

  // -Ofast counts only as the last optimisation level, and then clang ignores the strict model.
  const isOfast = options.findLast((option) => OPTIMISATION_LEVEL.test(option)) === "-Ofast";
  let [pinned, lastExplicit] = [false, ""];
  for (const option of options) {
    if (option.startsWith("-ffp-contract=")) lastExplicit = option;
    if (RESETS_CONTRACTION.test(option)) pinned &&= lastExplicit === NO_CONTRACTION;
    else if (SETS_CONTRACTION.test(option) && (option !== "-Ofast" || isOfast))
      pinned = option === NO_CONTRACTION || (option === STRICT_MODEL && !isOfast);
  }
  return pinned;
}
