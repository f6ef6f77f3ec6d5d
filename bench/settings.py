"""The command-line options that benchmarks read."""

from dataclasses import dataclass
from pathlib import Path

MIN_SCALED_ROW_COUNT = 400
MIN_SCALED_ROUND_COUNT = 2


@dataclass(frozen=True)
class Settings:
    data_directory: Path | None = None
    budget_seconds: float = 0.0
    scale: float = 1.0
    skip_baselines: bool = False
    onnx_python: Path | None = None
    peer_python: Path | None = None

    def scale_row_count(self, count: int) -> int:
        return max(round(count * self.scale), min(count, MIN_SCALED_ROW_COUNT))

    def scale_round_count(self, count: int) -> int:
        return max(round(count * self.scale), min(count, MIN_SCALED_ROUND_COUNT))

    def find_dataset_names(self) -> list[str]:
        """Return the stems of the Parquet files in `data_directory`, sorted."""
        if self.data_directory is None:
            return []
        return sorted(path.stem for path in self.data_directory.glob("*.parquet"))
