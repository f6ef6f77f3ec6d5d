"""Support for scikit-learn's callbacks and for the `verbose` progress bar."""

from collections.abc import Generator
from contextlib import closing
from typing import Any

from sklearn import get_config
from sklearn.callback import CallbackSupportMixin, ProgressBar, with_callbacks
from sklearn.utils.metadata_routing import process_routing
lazy from rich.console import Console
lazy from rich.progress import Progress

from .._model.fitted_model import FittedModel
from .._training.loop import TrainingLoop
from .._training.validation_set import ValidationData
from .validation import check_routed_arguments
lazy from .._sklearn_compat.callbacks import get_callbacks, get_unrouted_metadata

VALIDATION_ARGUMENT_NAMES = "X_val", "y_val", "sample_weight_val"
# A round can cost less than an update of a progress bar.
_MAX_PROGRESS_UPDATE_COUNT = 100

type HookMetadata = dict[str, Any]  # the arguments of each hook, by its name


class CallbackMixin(CallbackSupportMixin):
    verbose: int

    def _get_callbacks(self) -> list[Any]:
        # scikit-learn stores callbacks in a private attribute. If there is none, avoid
        # importing the code that depends on its private API.
        if any(name[0] == "_" and name != "_model" for name in vars(self)):
            return get_callbacks(self)
        return []

    def _route_callback_metadata(
        self,
        sample_weight: Any,
        validation_data: ValidationData | None,
        params: dict[str, Any],
    ) -> HookMetadata | None:
        """Return None if there are no callbacks."""
        check_routed_arguments(params, "callbacks")
        has_callbacks = bool(self._get_callbacks())
        if not params and not has_callbacks:
            return None
        if not get_config()["enable_metadata_routing"]:
            return get_unrouted_metadata(self, sample_weight)
        arguments = {"sample_weight": sample_weight}
        if validation_data:
            arguments.update(
                zip(VALIDATION_ARGUMENT_NAMES, validation_data, strict=True)
            )
        arguments = {
            name: value for name, value in arguments.items() if value is not None
        }
        metadata = process_routing(self, "fit", **arguments, **params)["callback"]
        return metadata if has_callbacks else None

    def _run_training_loop(
        self, loop: TrainingLoop, X: Any, y: Any, metadata: HookMetadata | None
    ) -> FittedModel:
        if metadata is not None:
            return self._run_with_callbacks(loop, X, y, metadata)
        if self.verbose:
            step_size = _compute_progress_step_size(loop)
            with closing(self._iterate_steps(loop, step_size, True)) as steps:
                for _ in steps:
                    loop.run_rounds(step_size)
        else:
            loop.run_rounds(loop.remaining_round_count)
        return loop.build_final_model()

    @with_callbacks
    def _run_with_callbacks(
        self, loop: TrainingLoop, X: Any, y: Any, metadata: HookMetadata
    ) -> FittedModel:
        is_bar = [type(callback) is ProgressBar for callback in self._get_callbacks()]
        # Other callbacks must see every round, and none after an early stop.
        allow_batched_rounds = all(is_bar)
        step_size = _compute_progress_step_size(loop) if allow_batched_rounds else 1

        def build_attributes() -> dict[str, FittedModel] | None:
            model = loop.build_current_model()
            return None if model is None else {"_model": model}

        arguments = {
            "estimator": self,
            "X": X,
            "y": y,
            "reconstruction_attributes": build_attributes,
        }
        begin_arguments = arguments | {"metadata": metadata["on_fit_task_begin"]}
        end_arguments = arguments | {"metadata": metadata["on_fit_task_end"]}
        step_count = -(-loop.remaining_round_count // step_size)
        root = self._init_callback_context(max_subtasks=step_count)
        root.call_on_fit_task_begin(**begin_arguments)
        show_progress = bool(self.verbose) and not any(is_bar)
        with closing(self._iterate_steps(loop, step_size, show_progress)) as steps:
            for _ in steps:
                task = root.subcontext(
                    task_name="round" if step_size == 1 else "rounds"
                )
                task.call_on_fit_task_begin(**begin_arguments)
                loop.run_rounds(step_size, allow_batched_rounds)
                if task.call_on_fit_task_end(**end_arguments):
                    loop.request_stop("callback")
        model = loop.build_final_model()
        end_arguments["reconstruction_attributes"] = {"_model": model}
        root.call_on_fit_task_end(**end_arguments)
        return model

    def _iterate_steps(
        self, loop: TrainingLoop, step_size: int, show_progress: bool
    ) -> Generator[None]:
        """Yield until `loop` ends. The caller runs `step_size` rounds each time."""
        with Progress(
            console=Console(),
            redirect_stdout=False,
            redirect_stderr=False,
            disable=not show_progress,
        ) as progress:
            task = progress.add_task(
                type(self).__name__, total=loop.remaining_round_count
            )
            while loop.remaining_round_count:
                yield
                progress.advance(task, step_size)
            progress.update(task, completed=1, total=1)


def _compute_progress_step_size(loop: TrainingLoop) -> int:
    return max(1, -(-loop.remaining_round_count // _MAX_PROGRESS_UPDATE_COUNT))
