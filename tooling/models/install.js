import { modelsAvailable } from "./files.js";

modelsAvailable();
