"""Answers each line of JSON from index.js with another. Every element travels as an f64, which holds it exactly."""

import ast
import base64
import json
import re
import sys
import textwrap
import warnings

import numpy as np

TYPES = {"f64": "f8", "f32": "f4", "f16": "f2", "bf16": "f4", "i32": "i4", "u32": "u4", "i8": "i1", "u8": "u1", "bool": "?"}


def decode(value):
    if "$float" in value:
        return float(value["$float"])
    if "$array" in value:
        return np.frombuffer(base64.b64decode(value["$array"])).astype(TYPES[value["dtype"]]).reshape(value["shape"])
    return value


def encode(value):
    if isinstance(value, (tuple, list)):
        return [encode(item) for item in value]
    array = np.asarray(value.detach() if hasattr(value, "detach") else value)
    data = base64.b64encode(array.astype("f8").tobytes()).decode()
    return {"$array": data, "dtype": array.dtype.name, "shape": array.shape}


def libraries(code):
    """Only those that the code names, since PyTorch takes seconds to load."""
    names = {"np": np, "wide": lambda x: np.asarray(x, "f8")}
    if "scipy" in code:
        import scipy

        names["scipy"] = scipy
    if re.search(r"\b(torch\.|F\.|t\()", code):
        import torch

        def t(x):
            return None if x is None else torch.from_numpy(x.astype({"f": "f8", "b": "?"}.get(x.dtype.kind, "i8")))

        names.update(torch=torch, F=torch.nn.functional, t=t)
    return names


def evaluate(code, variables):
    names = libraries(code) | variables
    tree = ast.parse(textwrap.dedent(code).strip())
    last = ast.Expression(tree.body.pop().value)
    exec(compile(tree, "oracle", "exec"), names)
    return eval(compile(last, "oracle", "eval"), names)


warnings.simplefilter("ignore")
for line in sys.stdin:
    try:
        answer = {"value": encode(evaluate(**json.loads(line, object_hook=decode)))}
    except Exception as error:
        answer = {"error": f"{type(error).__name__}: {error}"}
    print(json.dumps(answer), flush=True)
