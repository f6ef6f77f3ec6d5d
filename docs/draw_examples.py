"""Run every example and save its figures.

Usage: python docs/draw_examples.py OUTPUT_DIRECTORY
"""

import runpy
import sys
import warnings
from pathlib import Path
from unittest.mock import patch

import matplotlib.pyplot as plt
import numpy as np
from PIL import Image

EXAMPLE_DIRECTORY = Path(__file__).parents[1] / "examples"


def save_example_figures(script: Path, output_directory: Path) -> None:
    print(f"== {script.name}")
    with patch.object(plt, "show"):
        runpy.run_path(str(script), run_name="__main__")
    for figure_number in plt.get_fignums():
        canvas = plt.figure(figure_number).canvas
        canvas.draw()
        image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        # A 256-color palette reduces the file size to about a third.
        image = image.quantize(method=Image.Quantize.MAXCOVERAGE)
        path = output_directory / f"{script.stem}_{figure_number}.png"
        image.save(path, optimize=True)
    plt.close("all")


if __name__ == "__main__":
    warnings.simplefilter("error")
    plt.switch_backend("agg")
    for script in sorted(EXAMPLE_DIRECTORY.glob("*.py")):
        save_example_figures(script, Path(sys.argv[1]))
