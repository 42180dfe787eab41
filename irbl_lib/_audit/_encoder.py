"""From a raw table to numbers. No label is used, so held-out rows stay held out.

skrub's ``TableVectorizer`` is dense. On our five sets of text its 30 directions cost seven points
of accuracy on average, and a row of 100 categorical columns takes 14 kB in place of about one.
"""

import re
from collections import Counter
from functools import cache
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from irbl_lib._audit._columns import WIDTH, Role, as_table, columns_of_kind, numbers, texts
from irbl_lib._audit._vectors import vectors
from irbl_lib._utils.extras import require
from irbl_lib._utils.offline import is_offline
from irbl_lib._utils.typing import Array

_ENOUGH = 30_000  # rows that choose medians, categories and words
_MOST_CELLS = 50_000_000  # of a dense block: 400 MB
_DIRECTIONS = 100  # that a sparse block is reduced to, for a classifier that needs it dense
_MOST_NGRAMS = 30_000  # of words, and as many of letters
_FEW_TEXTS = 200  # among more, an n-gram that only one text has is dropped
_TOKEN = r"[^\W\u3040-\u9fff]+|\S"  # a word, a punctuation mark, or one Chinese or Japanese letter


class TableEncoder(TransformerMixin, BaseEstimator):
    """Encode the columns that ``roles`` names. New rows need not have the others.

    Parameters
    ----------
    roles : dict
        By column.
    dense : bool
        For a classifier that takes no sparse matrix: text is reduced to its leading directions.
    scaled : bool
        Give numbers and categories together about unit length, as each text has. One penalty then
        suits any table.
    embed : str, optional
        A sentence-embedding model, whose vectors are added to each text's n-grams.
    """

    def __init__(
        self,
        roles: dict[Any, Role],
        dense: bool = False,
        scaled: bool = False,
        embed: str | None = None,
    ) -> None:
        self.roles = roles
        self.dense = dense
        self.scaled = scaled
        self.embed = embed

    def fit(self, X: Any, y: Any = None) -> Self:
        table = as_table(X)
        sample = table.sample(min(len(table), _ENOUGH), random_state=0)
        self.columns_ = table.columns
        self.blocks_: list[tuple[list[Any], Any]] = []
        self._fit_numbers(sample)
        self._fit_categories(sample, len(table))
        self.widths_: dict[Any, int] = {}
        for name in columns_of_kind(self.roles, "vectors"):
            self._fit_vectors(sample, name)
        self.n_before_text_ = sum(
            steps.transform(self._values(sample[:1], names)).shape[1]
            for names, steps in self.blocks_
        )
        for name in columns_of_kind(self.roles, "text"):
            self._fit_text(sample, name)
        return self

    def transform(self, X: Any) -> Any:
        table = self._as_fitted(X)
        n_not_text = len(columns_of_kind(self.roles, "numbers", "dates", "categories"))
        parts = []
        for names, steps in self.blocks_:
            part = steps.transform(self._values(table, names))
            if self.scaled and self.roles[names[0]].kind != "text":
                part /= np.sqrt(self.widths_.get(names[0], n_not_text))
            parts.append(part)
        if any(map(sparse.issparse, parts)):
            return sparse.hstack([sparse.csr_matrix(part) for part in parts], format="csr")
        return np.ascontiguousarray(parts[0] if len(parts) == 1 else np.hstack(parts))

    def notes_on_long_texts(self, table: pd.DataFrame) -> list[str]:
        """An embedding model reads only the start of a long text."""
        if not self.embed:
            return []
        model, notes = _embedder(self.embed), []
        most = model.max_seq_length
        for name in columns_of_kind(self.roles, "text"):
            tokens = model.tokenizer(
                self._values(table, [name]), truncation=True, max_length=most + 1
            )
            n_cut = sum(len(each) > most for each in tokens["input_ids"])
            if n_cut:
                notes.append(
                    f"In column {name!r}, the embedding model read only the first {most} tokens "
                    f"(words or parts of words) of {n_cut:,} of the texts. The n-grams cover all."
                )
        return notes

    def _fit_numbers(self, sample: pd.DataFrame) -> None:
        names = columns_of_kind(self.roles, "numbers", "dates")
        if not names:
            return
        steps = [SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)]
        if self.scaled:
            steps.append(StandardScaler())
        self._add(names, sample, *steps)

    def _fit_vectors(self, sample: pd.DataFrame, name: Any) -> None:
        self.widths_[name] = vectors(sample[name]).shape[1]
        imputer = SimpleImputer(keep_empty_features=True)
        self._add([name], sample, imputer, *([StandardScaler()] if self.scaled else []))

    def _fit_categories(self, sample: pd.DataFrame, n_rows: int) -> None:
        names = columns_of_kind(self.roles, "categories")
        if not names:
            return
        one_hot = OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories=WIDTH + 1)
        width = one_hot.fit_transform(self._values(sample, names)).shape[1]
        if width * n_rows <= _MOST_CELLS:
            self._add(names, sample, one_hot.set_params(sparse_output=False))
        else:
            self._add(names, sample, one_hot, *self._reduction(width))

    def _fit_text(self, sample: pd.DataFrame, name: Any) -> None:
        grams = _ngrams(self._values(sample, [name]))
        width = grams.fit_transform(self._values(sample, [name])).shape[1] if self.dense else 0
        self._add([name], sample, grams, *self._reduction(width))
        if self.embed:
            embedding = FunctionTransformer(_embed, kw_args={"name": self.embed})
            self._add([name], sample[:1], embedding)  # it learns nothing, so one row will do

    def _as_fitted(self, X: Any) -> pd.DataFrame:
        """X as a table with the needed columns. An array takes the names that ``fit`` saw."""
        table = as_table(X)
        if isinstance(table.columns, pd.RangeIndex) and not hasattr(X, "columns"):
            if table.shape[1] != len(self.columns_):
                raise ValueError(f"X has {table.shape[1]} columns, not {len(self.columns_)}.")
            table = table.set_axis(self.columns_, axis=1)
        absent = [name for name in self.roles if name not in table]
        if absent:
            raise ValueError(f"X lacks the columns {absent}.")
        return table

    def _add(self, names: list[Any], sample: pd.DataFrame, *steps: Any) -> None:
        self.blocks_.append((names, make_pipeline(*steps).fit(self._values(sample, names))))

    def _reduction(self, width: int) -> list[Any]:
        return [TruncatedSVD(min(_DIRECTIONS, width - 1), random_state=0)] if self.dense else []

    def _values(self, table: pd.DataFrame, names: list[Any]) -> Any:
        kind = self.roles[names[0]].kind
        if kind == "text":
            return texts(table[names[0]]).tolist()
        if kind == "vectors":
            return vectors(table[names[0]], self.widths_[names[0]])
        if kind == "categories":
            return pd.DataFrame(dict(enumerate(texts(table[name]) for name in names)))
        return np.array([numbers(table[name], self.roles[name]) for name in names]).T


def _ngrams(sentences: list[str]) -> Any:
    """Words and their pairs, punctuation included; and letters, for spelling and other scripts."""
    words = Counter(word for each in sentences for word in set(re.findall(_TOKEN, each)))
    has_shared = any(count > 1 and word.isalnum() for word, count in words.items())
    min_df = 2 if len(sentences) > _FEW_TEXTS and has_shared else 1
    shared = {"sublinear_tf": True, "max_features": _MOST_NGRAMS, "min_df": min_df}
    return make_union(
        TfidfVectorizer(token_pattern=_TOKEN, ngram_range=(1, 2), **shared),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4), **shared),
    )


def _embed(sentences: list[str], name: str) -> Array:
    return _embedder(name).encode(sentences, normalize_embeddings=True).astype(float)


@cache
def _embedder(name: str) -> Any:
    library = require("sentence_transformers", "embed")
    if not is_offline():
        return library.SentenceTransformer(name)
    # With local_files_only alone, the hub's client still asks its server what to call itself.
    hub: Any = require("huggingface_hub.constants", "embed")
    was_offline, hub.HF_HUB_OFFLINE = hub.HF_HUB_OFFLINE, True
    try:
        return library.SentenceTransformer(name, local_files_only=True)
    except OSError as error:
        raise OSError(
            f"The model {name!r} is not on this computer, and IRBL_OFFLINE forbids downloading it."
        ) from error
    finally:
        hub.HF_HUB_OFFLINE = was_offline
