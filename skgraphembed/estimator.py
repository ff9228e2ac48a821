"""What every transformer here shares: checked parameters, cheap clones, pickles."""

import copy
import inspect
from dataclasses import dataclass
from typing import Any, ClassVar, Self, TypeVar, dataclass_transform

from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from ._utils.cluster import sent_to_workers
from ._utils.parameters import Rule, check_parameters
from .storage.format import FORMAT_VERSION, pack, unpack
from .storage.migration import upgraded

Class = TypeVar("Class", bound=type)


@dataclass_transform(kw_only_default=True, eq_default=False)
def with_parameters(cls: Class) -> Class:
    """Write the `__init__` that stores the class's fields, as scikit-learn asks."""
    dataclass(kw_only=True, eq=False, repr=False)(cls)
    return cls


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
        # Parameters are the user's own objects, and are stored as they were given.
        state, given = super().__getstate__(), inspect.signature(type(self)).parameters
        packed = {k: v if k in given else pack(v) for k, v in state.items()}
        return {**packed, "_format_version": FORMAT_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        given = inspect.signature(type(self)).parameters
        items = upgraded(state).items()
        super().__setstate__({k: v if k in given else unpack(v) for k, v in items})
