"""Print onnxruntime's shortest prediction time in seconds.

Usage: python -P onnxruntime_worker.py MODEL.onnx X.npy BUDGET_SECONDS
The environment needs only onnxruntime and NumPy.
"""

import sys
import timeit

import numpy as np
import onnxruntime

if __name__ == "__main__":
    model_path, input_path, budget_seconds = sys.argv[1:]
    providers = ["CPUExecutionProvider"]
    session = onnxruntime.InferenceSession(model_path, providers=providers)
    output_names, inputs = [session.get_outputs()[0].name], {"X": np.load(input_path)}
    timer = timeit.Timer(lambda: session.run(output_names, inputs))
    repeat_count = 1 + int(float(budget_seconds) / min(timer.repeat(2, number=1)))
    print(min(timer.repeat(repeat_count, number=1)))
