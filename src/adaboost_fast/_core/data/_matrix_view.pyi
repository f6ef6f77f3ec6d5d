from typing import Any, Literal, NoReturn

class MatrixView:
    row_count: int
    source: Any
    def __init__(
        self,
        X: Any,
        sparse_format: Literal["csr", "csc"],
        feature_names: tuple[str, ...] | None = None,
    ) -> None: ...
    def raise_infinity_error(self, feature: int) -> NoReturn: ...
