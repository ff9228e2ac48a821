"""Which columns of attributes are numbers, and how the others become counts.

There is one rule for all others: a value counts as itself, and as each of its words.
So distinct categories stay distinct, and free text is a bag of words.
"""

import re
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer

from ..._utils.storage import stored_as
from ...graph import is_frame, near_match
from ...linalg.csr import entry_rows

#: In a column of up to this many values, even one that a single node has is kept.
FEW_VALUES = 32
# Chinese and Japanese are written without spaces, so each character counts as a word.
_WORD = r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+"
# An amount, a date or a vector: digits and punctuation, and at most a short unit.
_is_measure = re.compile(r"\W*\d(?:[\d\W]|(?<=\d)[eET](?=[-+\d]))*+\w{0,3}").fullmatch
# A postcode or a number of a part.
_is_code = re.compile(r"\d+([- ]\d+)?").fullmatch
_IF_CODES = (
    "If its values are codes, make it a category: astype('category') in pandas, or "
    "--categories on the command line."
)


@stored_as("attribute_tokenizer")
@dataclass(frozen=True)
class Tokenizer:
    """From a column of categories or text to a 0/1 matrix of words and `categories`."""

    categories: list
    has_words: bool

    @classmethod
    def fit(cls, column: pd.Series) -> Self:
        """Keep the values that repeat, or all if they are few."""
        codes, distinct = pd.factorize(column)
        values = np.fromiter(distinct.tolist(), object)
        texts = [value for value in values if isinstance(value, str)]
        has_words = any(len(re.findall(_WORD, text)) > 1 for text in texts)
        if len(values) > FEW_VALUES:
            _refuse_numbers_as_text(column, values)
            values = values[np.bincount(codes[codes >= 0]) > 1]
        return cls(values.tolist(), has_words)

    def transform(self, column: pd.Series) -> sparse.csr_array:
        """Return a row for each value. That of a missing one is empty."""
        codes, distinct = pd.factorize(column)
        values = [*distinct.tolist(), None]  # the code -1 picks the last row
        width = len(self.categories)
        places = dict(zip(self.categories, range(width), strict=True))
        # The last row is empty, for the values that are no category.
        one_hot = sparse.eye_array(width + 1, width, format="csr")
        tokens = one_hot[[places.get(value, width) for value in values]]
        if self.has_words:
            hasher = HashingVectorizer(
                token_pattern=_WORD, binary=True, norm=None, alternate_sign=False
            )
            words = hasher.transform([*map(str, values[:-1]), ""])
            tokens = sparse.hstack([sparse.csr_array(words), tokens], format="csr")
        return tokens[codes]

    def check(self, column: pd.Series) -> None:
        """Raise if a code that was "102" is now 102, or the reverse."""
        unseen = set(column.dropna().unique().tolist()).difference(self.categories)
        match = near_match(unseen, self.categories) if unseen else None
        if match is not None:
            raise ValueError(
                f"Column {column.name!r} has {match[0]!r}, which was {match[1]!r} at "
                "fit. Convert the column to the type that it had then."
            )


def _refuse_numbers_as_text(column: pd.Series, distinct: np.ndarray) -> None:
    """Raise if most values are numbers or dates, whose order tokens would lose."""
    texts = [str(value) for value in distinct]
    share = np.mean([_is_measure(text) is not None for text in texts[:1000]])
    example = next((text for text in texts if not _is_code(text)), None)
    if share > 0.5 and example is not None and column.dtype != "category":
        raise ValueError(
            f"Column {column.name!r} holds numbers or dates as text, or among text, "
            f"such as {example!r}. Convert it, as with pandas.to_numeric or "
            f"to_datetime; a vector is a list of numbers. {_IF_CODES}"
        )


def shared_tokens(column: pd.Series, tokens: sparse.csr_array) -> pd.Series:
    """Return how many rows have each token that is worth keeping.

    One that a single node has says nothing about any other. A column that has little
    else, such as one of names, is refused.
    """
    counts = pd.Series(tokens.indices).value_counts()
    if column.nunique() <= FEW_VALUES:
        return counts
    counts, n_values = counts[counts > 1], column.count()
    # A token that all rows have does not tell them apart either.
    is_useful = np.isin(tokens.indices, counts.index[counts < n_values])
    n_described = len(np.unique(entry_rows(tokens)[is_useful]))
    is_category = column.dtype == "category"
    if n_described <= (0 if is_category else n_values / 2):
        raise ValueError(
            f"Column {column.name!r} says nothing about which nodes are alike: most "
            f"have a value of their own, such as {column.dropna().tolist()[0]!r}. Drop "
            "it (--drop-columns on the command line), or convert it if it holds "
            f"numbers. {'' if is_category else _IF_CODES}".strip()
        )
    return counts


@stored_as("attribute_layout")
@dataclass(frozen=True)
class Schema:
    """A matrix's width, or a frame's columns of numbers and its others."""

    width: int
    numbers: tuple = ()
    tokenizers: tuple[tuple[Hashable, Tokenizer], ...] = ()

    @classmethod
    def fit(cls, values: Any) -> Self:
        """Tell the columns apart by their dtypes."""
        if not is_frame(values):
            return cls(values.shape[1])
        numbers, tokenizers = [], []
        for name, column in values.items():
            if column.dtype.kind in "biuf":
                numbers.append(name)
            else:
                tokenizers.append((name, Tokenizer.fit(column)))
        return cls(values.shape[1], tuple(numbers), tuple(tokenizers))

    @property
    def names(self) -> list:
        """A frame's columns; a matrix has none."""
        return [*self.numbers, *dict(self.tokenizers)]

    def count_shared(self, frame: pd.DataFrame) -> int:
        """Count the fitted columns in a frame. A matrix's must all be there, from 0."""
        names = set(self.names)
        if names:
            return sum(name in names or f"{name}[0]" in names for name in frame)
        return self.width if frame.columns.equals(pd.RangeIndex(self.width)) else 0

    def matrices(self, values: Any) -> list:
        """Return the numbers, then a matrix of tokens for each other column."""
        if not is_frame(values):
            return [values]
        values = self._with_vectors(values)
        numbers = values[list(self.numbers)].astype(float).to_numpy()
        return [numbers, *(t.transform(values[name]) for name, t in self.tokenizers)]

    def _with_vectors(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Widen a column whose vectors are all missing, and so of no known length."""
        for name in set(frame).difference(self.names):
            entries = [x for x in self.numbers if str(x).startswith(f"{name}[")]
            if entries and frame[name].isna().all():
                columns = frame.columns.drop(name).union(entries, sort=False)
                frame = frame.reindex(columns=columns)
        return frame

    def by_vector(self, columns: np.ndarray) -> list[np.ndarray]:
        """Split columns of the numbers into the single ones and each vector's."""
        if not self.numbers:
            return [columns] if len(columns) else []
        groups = defaultdict(list)
        for column in columns:
            entry = re.fullmatch(r"(.*)\[\d+\]", str(self.numbers[column]))
            groups[entry[1] if entry else None].append(column)
        return [np.array(group) for group in groups.values()]

    def check(self, values: Any) -> None:
        """Raise unless the values have the fitted columns, in any order."""
        names, frame = self.names, "a DataFrame"
        given = frame if is_frame(values) else f"a matrix of {values.shape[1]} columns"
        fitted = frame if names else f"a matrix of {self.width} columns"
        if given != fitted:
            raise ValueError(
                f"The attributes are {given}, but at fit they were {fitted}. Give the "
                "same columns."
            )
        if not names:
            return
        values = self._with_vectors(values)
        if set(names) != set(values):
            missing = [name for name in names if name not in values]
            unseen = [name for name in values if name not in names]
            raise ValueError(
                "The attributes have other columns than at fit. Missing: "
                f"{missing[:10]}. Not seen at fit: {unseen[:10]}."
            )
        for name in self.numbers:
            # Booleans with gaps, and columns of gaps alone, are objects too.
            column = values[name]
            objects = [] if column.dtype.kind in "biuf" else column.dropna().unique()
            others = [each for each in objects if not isinstance(each, Real | np.bool_)]
            if others:
                raise ValueError(
                    f"Column {name!r} held numbers at fit, but now has {others[0]!r}. "
                    "Use NaN for a missing value."
                )
        for name, tokenizer in self.tokenizers:
            tokenizer.check(values[name])
