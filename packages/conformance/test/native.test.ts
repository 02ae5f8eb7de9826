import { native } from "@samebit/cpu-native";
import { testBackend } from "./kit.js";

// AVX-512 has a file of its own.
await testBackend(native(), { kernels: 200, environment: { SAMEBIT_NATIVE_ISA: "avx2" } });
