"""Which of a list's entries a typed text means, the likeliest first. There may be 100,000."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logit_engine.support.arrays import Ints, Mask
from logit_engine.table.buffers import strings, to_arrow, to_numpy


class Narrower:
    def __init__(
        self,
        labels: Sequence[str],
        details: Sequence[str],
        aliases: Sequence[str],
        is_aside: Sequence[bool],
    ) -> None:
        self._labels, self._details, self._aliases = map(_folded, (labels, details, aliases))
        self._is_aside = np.frombuffer(bytes(is_aside), bool)

    def found(self, typed: str) -> Ints:
        """The positions of those that hold each of its words."""
        query, found = typed.casefold(), np.arange(len(self._labels))
        texts = self._labels, self._details, self._aliases
        for word in query.split():
            found = found[np.any([_holds(each, word)[found] for each in texts], axis=0)]
        labels, aliases = (each.take(to_arrow(found)) for each in (self._labels, self._aliases))
        is_first, is_set = _begins(labels, f" {query}"), _begins(labels, " set ")
        is_own = is_first.copy()
        is_own[~is_first] = _holds(labels.filter(to_arrow(~is_first)), f" {query}")
        is_exact = is_first & (to_numpy(pc.binary_length(labels)) == len(query.encode()) + 1)
        is_word = is_own | _holds(aliases, f" {query}")
        is_early = np.where(is_set, _begins(labels, f" set {query}"), is_first)
        merits = is_exact, is_word, is_early, ~self._is_aside[found], is_own
        return found[np.lexsort([~each for each in reversed(merits)])]


def _folded(texts: Sequence[str]) -> pa.Array:
    """Each begins with a space, as its later words do. They are folded as one text."""
    if (joined := "\0 ".join(texts)).count("\0") >= len(texts):
        joined = "\0 ".join(text.replace("\0", "") for text in texts)
    return pc.split_pattern(strings([f" {joined}".casefold()]), "\0").flatten()[: len(texts)]


def _holds(texts: pa.Array, part: str) -> Mask:
    return to_numpy(pc.match_substring(texts, part))


def _begins(texts: pa.Array, part: str) -> Mask:
    return to_numpy(pc.starts_with(texts, part))
