"""The way in from Python: `analyze`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from logit_engine.inference import Inference
from logit_engine.results.summary import coefficient_records, summarise
from logit_engine.spec.options import Spec
from logit_engine.table.read import TableSource, snapshot

if TYPE_CHECKING:
    import pandas as pd


def analyze(source: TableSource, **options: Any) -> "Analysis":
    """Logistic regression on a file or a DataFrame, with the options of `logit-tui fit`.

    Nothing is computed until it is asked for. What cannot be done raises `Refusal`.
    """
    return Analysis(snapshot(source), Spec().but(**options))


@contextmanager
def analyze_on_cluster(source: str, spec: Spec, address: str) -> Iterator["Analysis"]:
    """`source` is a folder, a glob or one file, and `address` is `local` or a scheduler's."""
    from logit_engine.distributed.source import OnCluster

    rows = OnCluster(source, address)
    rows.check(spec)
    with rows.connected():
        yield Analysis(rows, spec)


class Analysis(Inference):
    """Every stage, and its results as plain data."""

    @property
    def coefficients(self) -> "pd.DataFrame":
        import pandas as pd

        records = coefficient_records(self.coefficient_rows)
        columns = {name: [record[name] for record in records] for name in records[0]}
        words = ("term", "outcome")
        return pd.DataFrame(
            {n: c if n in words else np.array(c, float) for n, c in columns.items()}
        )

    def to_dict(self) -> dict[str, Any]:
        """What `logit-tui fit --json` prints."""
        return summarise(self)
