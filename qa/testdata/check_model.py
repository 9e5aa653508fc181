"""Check the named model file with onnx, and print its relevance for the token vectors on standard input."""

import json
import sys

import numpy as np
import onnx
import onnxruntime

if __name__ == "__main__":
    onnx.checker.check_model(sys.argv[1], full_check=True)
    inputs = {name: np.array(rows, np.float32) for name, rows in json.load(sys.stdin).items()}
    print(onnxruntime.InferenceSession(sys.argv[1]).run(["relevance"], inputs)[0][0])
