"""Which columns of attributes are numbers, and how the others become counts.

There is one rule for all others: a value counts as itself, and as each of its words.
So distinct categories stay distinct, and free text is a bag of words.
"""

import re
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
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


def shared_tokens(column: pd.Series, tokens: sparse.csr_array) -> pd.Series:
    """Return how many rows have each token that is worth keeping.

    One that a single node has says nothing about any other. A column that has little
    else is refused, as are numbers written as text, whose order tokens would lose.
    """
    counts, values = pd.Series(tokens.indices).value_counts(), column.dropna()
    if values.nunique() <= FEW_VALUES:
        return counts
    counts = counts[counts > 1]
    # A token that all rows have does not tell them apart either.
    is_useful = np.isin(tokens.indices, counts.index[counts < len(values)])
    share_described = len(np.unique(entry_rows(tokens)[is_useful])) / len(values)
    if column.dtype == "category":
        is_usable = share_described > 0
    else:
        is_usable = share_described > 0.5 and not _are_numbers_as_text(values)
    if not is_usable:
        raise ValueError(
            f"Column {column.name!r}, with values such as {values.iloc[0]!r}, is no "
            "text or category that nodes share. Convert numbers or dates, as with "
            "pandas.to_numeric. Mark codes with astype('category') or --categories. "
            "Drop names (--drop-columns on the command line)."
        )
    return counts


def _are_numbers_as_text(values: pd.Series) -> bool:
    texts = [str(value) for value in values.unique()]
    share = np.mean([_is_measure(text) is not None for text in texts[:1000]])
    return bool(share > 0.5) and not all(map(_is_code, texts))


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

    def describes(self, frame: pd.DataFrame) -> bool:
        """Whether a frame has one of the fitted columns, or all those of a matrix."""
        names = set(self.names)
        if names:
            return any(name in names or f"{name}[0]" in names for name in frame)
        return frame.columns.equals(pd.RangeIndex(self.width))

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
        fitted = set(self.names) or {f"a matrix of {self.width} columns"}
        given = {f"a matrix of {values.shape[1]} columns"}
        if is_frame(values):
            values = self._with_vectors(values)
            given = set(values)
        if given != fitted:
            raise ValueError(
                "The attributes have other columns than at fit. Missing: "
                f"{list(fitted - given)[:10]}. New: {list(given - fitted)[:10]}."
            )
        for name in self.numbers:
            if values[name].dtype.kind not in "biuf":
                values[name].astype(float)  # This passes gaps, and raises for text.
        for name, tokenizer in self.tokenizers:
            tokenizer.check(values[name])
