import { interrupted } from "../interrupt.js";
import { printable } from "./output.js";

/** Work that ends sooner shows nothing. */
const DELAY_MS = 400;

const SHOW_CURSOR = "\u001B[?25h";

export type Progress = (text: string) => void;

/** Shows what `work` last said of itself on stderr, if that is a terminal. */
export async function withProgress<T>(work: (progress: Progress) => Promise<T>): Promise<T> {
  if (!process.stderr.isTTY) return work(() => undefined);
  const { default: createSpinner } = await import("yocto-spinner");
  const spinner = createSpinner({ handleSignals: false });
  const timer = setTimeout(() => {
    spinner.start();
    // The spinner hides the cursor, and a signal may end the process with no chance to bring it back.
    process.stderr.write(SHOW_CURSOR);
  }, DELAY_MS);
  const stop = (): void => {
    clearTimeout(timer);
    spinner.stop();
  };
  interrupted.addEventListener("abort", stop);
  try {
    return await work((text) => (spinner.text = printable(text)));
  } finally {
    interrupted.removeEventListener("abort", stop);
    stop();
  }
}
