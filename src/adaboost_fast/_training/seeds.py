"""The seeds of the base estimators, drawn exactly as scikit-learn draws them."""

from copy import deepcopy
from typing import Any

import numpy as np

from .._typing import IndexArray


def draw_seeds(random_state: np.random.RandomState, count: int) -> IndexArray:
    return random_state.randint(2**31 - 1, size=count)


class SeedStream:
    """Draws seeds in batches, because one draw per round would require the GIL.

    If `random_state` is shared with the caller, unused draws can be undone.
    """

    def __init__(self, random_state: np.random.RandomState, is_shared: bool) -> None:
        self._random_state, self._is_shared = random_state, is_shared
        self._drawn_count = 0
        # The drawn count and the generator's state before the last batch.
        self._checkpoint: tuple[int, Any] | None = None

    def draw_batch(self, count: int) -> IndexArray:
        if self._is_shared and count > 1:
            state = self._random_state.get_state(legacy=False)
            self._checkpoint = self._drawn_count, state
        self._drawn_count += count
        return draw_seeds(self._random_state, count)

    def rewind_to(self, used_count: int) -> None:
        """Restore the state that `used_count` single draws would have produced."""
        if self._checkpoint is None or used_count >= self._drawn_count:
            return
        checkpoint_count, state = self._checkpoint
        replica = deepcopy(self._random_state)
        replica.set_state(state)
        draw_seeds(replica, self._drawn_count - checkpoint_count)
        # If other code has drawn since the last batch, a rewind would repeat draws.
        if replica.bytes(16) == deepcopy(self._random_state).bytes(16):
            self._random_state.set_state(state)
            draw_seeds(self._random_state, used_count - checkpoint_count)
