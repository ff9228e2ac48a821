"""What every transformer here shares: checked parameters, cheap clones, pickles."""

import copy
from typing import Any, ClassVar, Self

from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from .cluster import sent_to_workers
from .parameters import Rule, check_parameters

#: Raise this, and migrate in `__setstate__`, when the fitted attributes change.
FORMAT_VERSION = 1


class Estimator(TransformerMixin, BaseEstimator):
    """Base of all our transformers."""

    #: Rules for the parameters that `SHARED_RULES` lacks or that differ here.
    _rules: ClassVar[dict[str, Rule]] = {}
    #: A parameter that may be large and is never changed, so clones share it.
    _shared_parameter: ClassVar[str] = "graph"

    def _check_parameters(self) -> None:
        check_parameters(self.get_params(deep=False), self._rules)

    def _keep_columns(self, X: Any, n_columns: int) -> None:
        """Record how many columns of ids `fit` saw, and their names if any."""
        self.__dict__.pop("feature_names_in_", None)
        self.n_features_in_ = n_columns
        if getattr(X, "ndim", 1) == 2:
            validate_data(self, X, skip_check_array=True)

    def __sklearn_clone__(self) -> Self:
        name = self._shared_parameter
        if getattr(self, name, None) is None:
            return super().__sklearn_clone__()
        light = copy.copy(self)
        setattr(light, name, None)
        twin = light.__sklearn_clone__()
        shared = getattr(self, name)
        setattr(twin, name, sent_to_workers(shared) if name == "graph" else shared)
        return twin

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_format_version": FORMAT_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        version = state.pop("_format_version")
        if version > FORMAT_VERSION:
            raise ValueError(
                f"This model was stored in format {version}, but this release reads "
                f"formats up to {FORMAT_VERSION}. Upgrade skgraphembed."
            )
        super().__setstate__(state)
