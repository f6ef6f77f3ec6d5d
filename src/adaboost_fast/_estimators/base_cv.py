"""The `fit` method of AdaBoostClassifierCV and AdaBoostRegressorCV."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import replace
from itertools import product
from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, MetaEstimatorMixin, clone, is_regressor
from sklearn.utils.metadata_routing import (
    MetadataRouter,
    MethodMapping,
    get_routing_for_object,
    process_routing,
)

from .._model.base_trees import create_default_tree
from .._training.cross_validation import (
    Candidate,
    CrossValidationResult,
    cross_validate,
)
from .._training.folds import create_folds
from .._training.parameters import BoostingParameters
from .._training.samples import TrainingSamples
from .._training.scorers import Scoring
from .._training.seeds import draw_seeds
from .._typing import FloatArray
from .base import BaseAdaBoost
from .base_ensemble import BaseBoostingEnsemble
from .validation import (
    check_base_estimator,
    check_routed_arguments,
    check_scoring,
    raise_parameter_error,
    validate_count,
    validate_random_state,
    validate_row_count,
)

_TUNED_PARAMETER_NAMES = "max_depth", "learning_rate", "n_estimators"


class Selection(NamedTuple):
    candidate_index: int
    round_count: int
    temperature: float = 1.0


class BaseAdaBoostCV(MetaEstimatorMixin, BaseBoostingEnsemble):
    n_estimators: int
    learning_rates: Any
    max_depths: Any
    cv: Any
    scoring: Any
    random_state: Any
    verbose: int

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
        **params: Any,
    ) -> Self:
        """Select the depth, learning rate and round count, then fit on all samples.

        If the fit fails or is interrupted, the estimator is unchanged.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n_samples, n_features)
            The training samples. They may contain missing values, strings, categories
            and dates.
        y : array-like of shape (n_samples,)
            The class labels or regression targets.
        sample_weight : array-like of shape (n_samples,), default=None
            The sample weights, for fitting and for scoring. Samples of weight 0 are
            ignored.
        groups : array-like of shape (n_samples,), default=None
            Passed to the splitter. If `cv` is None or an int, no group spans folds.
        **params : dict
            Metadata for the splitter, if metadata routing is enabled.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        n_rows = validate_row_count(X)
        random_state = validate_random_state(self.random_state)
        verbose = validate_count(self.verbose, "verbose", 0)
        check_scoring(self.scoring)
        depths, rates = self._validate_grid()
        grid = list(product(depths, rates))
        boosters = [
            self._create_booster(depth, rate, self.n_estimators) for depth, rate in grid
        ]
        candidates = list(map(self._create_candidate, boosters))
        samples, _ = boosters[0]._prepare_fit(y, n_rows, sample_weight)
        seed = self.random_state
        if not isinstance(seed, Integral):
            seed = draw_seeds(random_state, 1)[0]
        split_params = self._route_splitter_metadata(groups, params)
        folds = create_folds(self.cv, X, y, samples, int(seed), **split_params)
        uses_r2 = is_regressor(self) and self.scoring in ("loss", "r2")
        if uses_r2 and all(fold.validation_mask.sum() == 1 for fold in folds):
            raise ValueError(
                "cv holds out one row at a time, on which R² is not defined. Use fewer "
                "and larger folds."
            )
        result = cross_validate(
            X,
            samples,
            candidates,
            folds,
            seed=int(seed),
            estimator_name=type(self).__name__,
            verbose=verbose,
        )

        best_index, round_count, temperature = self._select_best(result)
        depth, rate = grid[best_index]
        cv_results = {  # The keys and their order are part of the saved format.
            "max_depth": depth,
            "learning_rate": float(rate),
            "n_estimators": round_count,
            "best_score": float(result.scores[best_index, :, round_count - 1].mean()),
            "cv_scores": result.scores.reshape(len(depths), len(rates), len(folds), -1),
        }
        booster = self._create_booster(depth, rate, round_count)
        model = booster.set_params(random_state=seed).fit(X, y, sample_weight)._model
        self._model = replace(model, temperature=temperature, cv_results=cv_results)
        return self

    def get_metadata_routing(self) -> MetadataRouter:
        """Get the metadata routing of this estimator and its splitter.

        Returns
        -------
        routing : MetadataRouter
            Routes the metadata that `cv` requests, such as `groups` for `GroupKFold`.
        """
        request = BaseEstimator.get_metadata_routing(self)
        if get_routing_for_object(self.cv).consumes("split", ["groups"]):
            request.fit.add_request(param="groups", alias=True)
        return (
            MetadataRouter(owner=self)
            .add_self_request(request)
            .add(
                splitter=self.cv,
                method_mapping=MethodMapping().add(caller="fit", callee="split"),
            )
        )

    @property
    def best_params_(self) -> dict[str, Any]:
        """The selected "max_depth", "learning_rate" and "n_estimators"."""
        return {name: self._get_cv_result(name) for name in _TUNED_PARAMETER_NAMES}

    @property
    def best_score_(self) -> float:
        """The validation score of `best_params_`, averaged over the folds."""
        return self._get_cv_result("best_score")

    @property
    def cv_scores_(self) -> FloatArray:
        """The validation score by depth, learning rate, fold and round."""
        return self._get_cv_result("cv_scores")

    def _get_cv_result(self, name: str) -> Any:
        cv_results = self._get_model().cv_results
        assert cv_results is not None
        return cv_results[name]

    def _validate_grid(self) -> tuple[list[int | None], list[Any]]:
        depths = [
            depth if depth is None else validate_count(depth, "Each of max_depths", 1)
            for depth in _validate_list(self.max_depths, "max_depths")
        ]
        return depths, _validate_list(self.learning_rates, "learning_rates")

    def _route_splitter_metadata(
        self, groups: ArrayLike | None, params: dict[str, Any]
    ) -> dict[str, Any]:
        check_routed_arguments(params, "the splitter")
        routed = process_routing(self, "fit", **params).splitter.split if params else {}
        return {"groups": groups, **routed}

    @abstractmethod
    def _create_default_booster(self) -> BaseAdaBoost: ...

    def _create_booster(
        self, max_depth: int | None, learning_rate: float, n_estimators: int
    ) -> BaseAdaBoost:
        """Return the estimator that is tuned, with this one's other parameters."""
        tree = self.estimator
        check_base_estimator(tree)
        if tree is None:
            tree = create_default_tree(is_regressor(self))
        elif not hasattr(tree, "max_depth"):
            raise_parameter_error("estimator", "a tree with a max_depth", tree)
        booster, params = self._create_default_booster(), self.get_params(deep=False)
        params = {name: params[name] for name in booster.get_params().keys() & params}
        params |= {
            "estimator": clone(tree).set_params(max_depth=max_depth),
            "learning_rate": learning_rate,
            "n_estimators": n_estimators,
            "verbose": 0,
        }
        return booster.set_params(**params)

    def _create_candidate(self, booster: BaseAdaBoost) -> Candidate:
        scorer = self.scoring
        if scorer == "loss" and not is_regressor(self):
            scorer = "accuracy"  # reported per round; calibration computes the loss
        scoring = Scoring(scorer, booster._copy_with_model, is_calibrated=True)
        return Candidate(booster._validate_boosting_parameters(), scoring)

    def _select_best(self, result: CrossValidationResult) -> Selection:
        mean_scores = result.scores.mean(axis=1)
        index, last_round = np.unravel_index(mean_scores.argmax(), mean_scores.shape)
        return Selection(int(index), int(last_round) + 1)

    def _prepare_fit(
        self, y: ArrayLike, n_rows: int, sample_weight: ArrayLike | None
    ) -> tuple[TrainingSamples, BoostingParameters]:
        booster = self._create_booster(**self.best_params_)
        return booster._prepare_fit(y, n_rows, sample_weight)


def _validate_list(values: Any, name: str) -> list[Any]:
    is_iterable = isinstance(values, Iterable) and not isinstance(values, str)
    if not is_iterable or not (items := list(values)):
        raise_parameter_error(name, "a list of one or more values", values)
    return items
