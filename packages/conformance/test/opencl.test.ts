import { isLong } from "@samebit/drivers";
import { opencl } from "@samebit/opencl-ffi";
import { goldenAreas } from "../src/golden/areas.js";
import { testBackend } from "./kit.js";

// PoCL takes a second to compile a kernel, so only the long tests run an operation's golden cases after its first.
const names = Object.values(goldenAreas).flatMap(({ digests }) => Object.keys(digests));
const firsts = new Map(names.reverse().map((name) => [name.split(" ")[0], name.replace(/\W/g, "\\$&")]));
const only = isLong ? undefined : new RegExp(`^(?!golden/)|^golden/(${[...firsts.values()].join("|")})$`);

await testBackend(opencl(), { kernels: isLong ? 40 : 14, only });
