"""Which columns of attributes are numbers, categories and free text."""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer

from ..._utils.storage import stored_as
from ...graph import is_frame
from ...graph.spelling import respelled

FEW_CATEGORIES = 32
# Chinese and Japanese are written without spaces, so each character counts as a word.
_WORD = r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+"


@stored_as("attribute_layout")
@dataclass(frozen=True)
class Layout:
    """What the columns are: a matrix's width, or a frame's names by their kind."""

    width: int
    numbers: tuple = ()
    texts: tuple = ()
    categories: tuple[tuple[Hashable, list], ...] = ()

    @classmethod
    def learn(cls, values: Any) -> Self:
        """Tell the kinds apart in a sample of the rows."""
        if not is_frame(values):
            return cls(values.shape[1])
        numbers, texts, categories = [], [], []
        for name, column in values.items():
            if column.dtype != "category":
                numbers.append(name)
                continue
            seen = column.dropna().unique().tolist()
            if len(seen) > FEW_CATEGORIES and _share_of_decimals(seen) > 0.5:
                raise ValueError(
                    f"Column {name!r} holds numbers among text or as text, such as "
                    f"{seen[0]!r}. Convert it with pandas.to_numeric(errors='coerce')."
                )
            if _is_text(seen, column.count()):
                texts.append(name)
            else:
                categories.append((name, seen))
        return cls(values.shape[1], tuple(numbers), tuple(texts), tuple(categories))

    @property
    def names(self) -> list:
        """A frame's columns; a matrix has none."""
        return [*self.numbers, *self.texts, *dict(self.categories)]

    def n_shared(self, frame: pd.DataFrame) -> int:
        """Count the frame's columns that look like ours, and not like ids."""
        if self.names:
            return len(set(frame) & set(self.names))
        # A matrix has no names. But fractions are no ids, whatever a weight may be.
        return int((frame.iloc[:, :2].select_dtypes("floating") % 1 > 0).any().sum())

    def check(self, values: Any) -> None:
        """Raise unless the values have the fitted columns, in any order."""
        names = self.names
        same_kind = is_frame(values) == bool(names)
        if not same_kind or (not names and values.shape[1] != self.width):
            given = list(values) if is_frame(values) else []
            raise ValueError(
                f"The attributes are {_described(given, values.shape[1])}, but at fit "
                f"they were {_described(names, self.width)}. Give the same columns."
            )
        if names and set(names) != set(values):
            missing = [name for name in names if name not in values]
            unseen = [name for name in values if name not in names]
            raise ValueError(
                "The attributes have other columns than at fit. Missing: "
                f"{missing[:10]}. Not seen at fit: {unseen[:10]}."
            )
        for name in self.numbers:
            if values[name].dtype == "category":
                for value in values[name].cat.categories:
                    if not isinstance(value, Real | np.bool_):
                        raise ValueError(
                            f"Column {name!r} held numbers at fit, but now has "
                            f"{value!r}. Use NaN for a missing value."
                        )
        for name, seen in self.categories:
            _check_same_type(values[name], seen)

    def matrices(self, values: Any) -> list:
        """Return the numbers, then a sparse matrix of counts for each other column."""
        if not is_frame(values):
            return [values]
        matrices = [values[list(self.numbers)].astype(float).to_numpy()]
        hasher = HashingVectorizer(
            token_pattern=_WORD, binary=True, norm=None, alternate_sign=False
        )
        for name in self.texts:
            texts = values[name].astype(object).where(values[name].notna(), "")
            matrices.append(sparse.csr_array(hasher.transform(map(str, texts))))
        return matrices + [_one_hot(values[n], seen) for n, seen in self.categories]


def _check_same_type(column: pd.Series, seen: list) -> None:
    """Raise if a code that was "102" is now 102, or the reverse: it would be unseen."""
    if unseen := set(column.dropna().unique().tolist()).difference(seen):
        for value, old in respelled(unseen, seen):
            raise ValueError(
                f"Column {column.name!r} has {value!r}, which was {old!r} at fit. "
                "Convert the column to the type that it had then."
            )


def _share_of_decimals(distinct: list) -> float:
    """Whole numbers may be codes, but no one has many categories such as 3.25."""
    decimals = [v for v in distinct if re.fullmatch(r"-?\d*\.\d+", str(v))]
    return len(decimals) / len(distinct)


def _is_text(distinct: list, n_values: int) -> bool:
    """Whether a column holds sentences, or short phrases that seldom repeat."""
    if not distinct or not all(isinstance(value, str) for value in distinct):
        return False
    words = np.mean([len(re.findall(_WORD, value)) for value in distinct])
    return bool(words > (1.5 if len(distinct) > n_values / 2 else 3))


def _one_hot(column: pd.Series, seen: list) -> sparse.csr_array:
    """Give a column to each category seen. Other and missing values have none."""
    codes, distinct = pd.factorize(column)
    places = {category: place for place, category in enumerate(seen)}
    columns = np.array([places.get(value, -1) for value in distinct] + [-1])[codes]
    rows = np.flatnonzero(columns >= 0)
    entries = np.ones(len(rows)), (rows, columns[rows])
    return sparse.csr_array(entries, (len(codes), len(seen)))


def _described(names: list, width: int) -> str:
    return f"a DataFrame of {names[:10]}" if names else f"a matrix of {width} columns"
