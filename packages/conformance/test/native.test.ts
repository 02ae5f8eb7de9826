import { native } from "@samebit/cpu-native";
import { testBackend } from "./kit.js";

await testBackend(native(), { kernels: 200 });
