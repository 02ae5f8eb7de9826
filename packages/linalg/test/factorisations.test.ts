// These suites share one process and one runtime, since compiling kernels is most of their time.

import "./factorisations/behaviour.js";
import "./factorisations/golden.js";
import "./factorisations/numpy.js";
import "./factorisations/residuals.js";
