"""The private members of scikit-learn's `CallbackSupportMixin`."""

from typing import Any

from sklearn.utils.metadata_routing import MetadataRouter


def get_callbacks(estimator: Any) -> list[Any]:
    return list(vars(estimator).get("_skl_callbacks", ()))


def add_callback_routing(estimator: Any, router: MetadataRouter) -> MetadataRouter:
    return estimator._add_callback_routing(router)


def get_unrouted_metadata(estimator: Any, sample_weight: Any) -> dict[str, Any]:
    """Return the arguments of each hook when metadata routing is disabled."""
    return estimator._get_manual_callback_params(sample_weight)
