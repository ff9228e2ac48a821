"""What every estimator here shares: checked parameters, cheap clones, pickles."""

import inspect
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar, dataclass_transform

from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from ..migrations import upgraded
from .parameters import Rule, check_parameters
from .storage import FORMAT_VERSION, pack, reduce_to_public_name, unpack

Class = TypeVar("Class", bound=type)
if TYPE_CHECKING:  # which must know the class that the mixin is mixed into
    from sklearn.base import BaseEstimator as _WithEstimator
else:
    _WithEstimator = object


@dataclass_transform(kw_only_default=True, eq_default=False)
def with_parameters(cls: Class) -> Class:
    """Write the `__init__` that stores the class's fields, as scikit-learn asks."""
    dataclass(kw_only=True, eq=False, repr=False)(cls)
    return cls


class ConventionsMixin(_WithEstimator):
    """Adds checked parameters, clones that share the graph, and versioned pickles.

    It comes before scikit-learn's own mixins.
    """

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

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = True  # X holds ids
        if tags.transformer_tags:
            tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    def __sklearn_clone__(self) -> Self:
        name = self._shared_parameter
        if getattr(self, name, None) is None:
            return super().__sklearn_clone__()
        light = object.__new__(type(self))
        light.__dict__ = {**vars(self), name: None}
        twin = light.__sklearn_clone__()
        setattr(twin, name, getattr(self, name))
        return twin

    def _state(self) -> dict[str, Any]:
        """Return the attributes to store."""
        return dict(super().__getstate__())

    __reduce_ex__ = reduce_to_public_name

    def __getstate__(self) -> dict[str, Any]:
        # Parameters are the user's own objects, and are stored as they were given.
        state, given = self._state(), inspect.signature(type(self)).parameters
        packed = {k: v if k in given else pack(v) for k, v in state.items()}
        return {**packed, "_format_version": FORMAT_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        given = inspect.signature(type(self)).parameters
        items = upgraded(state, type(self)).items()
        super().__setstate__({k: v if k in given else unpack(v) for k, v in items})
