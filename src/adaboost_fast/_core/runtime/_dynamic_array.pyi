from typing import Any

from numpy.typing import NDArray

class DynamicArray:
    def get_view(self) -> NDArray[Any]: ...
    def extend(self, items: NDArray[Any]) -> None: ...
