"""Read pickled (model, inputs) pairs from stdin, and write their outputs to stdout.

This script runs in a separate environment that has onnxruntime installed.
"""

import pickle
import sys

import onnxruntime

if __name__ == "__main__":
    while sys.stdin.buffer.peek():
        model, inputs = pickle.load(sys.stdin.buffer)
        session = onnxruntime.InferenceSession(
            model, providers=["CPUExecutionProvider"]
        )
        pickle.dump(session.run(None, inputs), sys.stdout.buffer)
        sys.stdout.flush()
