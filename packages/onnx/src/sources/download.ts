import { joined, type Bytes } from "../format/bytes.js";
import { unreadable, type Source } from "./source.js";

/** Without a password or a query, which may hold a token. */
const shown = ({ protocol, origin, pathname }: URL): string =>
  protocol.startsWith("http") ? origin + pathname : `the ${protocol} URL`;

/** Stops once it has `enoughBytes`. */
async function download(url: URL, enoughBytes: number): Promise<Bytes> {
  const fail = (reason: unknown): never => {
    throw unreadable(shown(url), reason);
  };
  if (url.username || url.password) fail("a URL cannot hold a user name or a password");
  const response = await fetch(url).catch(fail);
  const reader = (response.body as ReadableStream<Uint8Array> | null)?.getReader();
  const chunks: Uint8Array[] = [];
  try {
    if (!response.ok) fail(`the server answered ${response.status} ${response.statusText}`.trim());
    for (let sizeBytes = 0; reader && sizeBytes < enoughBytes;) {
      const { done, value } = await reader
        .read()
        .catch((cause: unknown) =>
          fail(new Error(`the download broke off after ${sizeBytes} bytes`, { cause })),
        );
      if (done) break;
      chunks.push(value);
      sizeBytes += value.length;
    }
  } finally {
    await reader?.cancel().catch(() => undefined);
  }
  return joined(chunks);
}

export async function openUrl(url: URL, enoughBytes: number): Promise<Source> {
  return {
    bytes: await download(url, enoughBytes),
    openBeside(location, neededBytes) {
      // Encoded, no part can be read as a scheme, a query or `..`.
      const relative = location.split("/").map(encodeURIComponent).join("/");
      if (!URL.canParse(relative, url.href))
        throw unreadable(shown(url), "it has no folder for external data");
      return download(new URL(relative, url), neededBytes);
    },
  };
}
