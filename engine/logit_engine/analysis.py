"""The way in from Python: `analyze`."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np

from logit_engine.inference import Inference
from logit_engine.rows.source import TEST_FRAME, InMemory
from logit_engine.spec.options import Spec, with_test_database
from logit_engine.support.compiled import note_analysis
from logit_engine.table.read import TableSource, snapshot

if TYPE_CHECKING:
    import pandas as pd


def analyze(source: TableSource, **options: Any) -> "Analysis":
    """Logistic regression on a file, a database or a DataFrame, with the options of `fit`.

    Nothing is computed until it is asked for. What cannot be done raises `Refusal`.
    """
    note_analysis()
    source = snapshot(source)
    if isinstance(options.get("test"), str | PathLike | None):
        return Analysis(source, with_test_database(Spec().but(**options), source))
    rows = InMemory(source, test_frame=snapshot(options["test"]))
    return Analysis(rows, Spec().but(**options | {"test": TEST_FRAME}))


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

        from logit_engine.results.model.coefficients import FIELDS, coefficient_records

        records = coefficient_records(self.coefficient_rows)
        columns = {
            name: [record[name] for record in records] for name in next(iter(records), FIELDS)
        }
        words = ("term", "outcome")
        return pd.DataFrame(
            {n: c if n in words else np.array(c, float) for n, c in columns.items()}
        )

    @property
    def formula(self) -> str:
        """The fitted model, as R writes it."""
        from logit_engine.results.data.flow import formula_of

        return formula_of(self)

    @property
    def flow(self) -> "pd.DataFrame":
        """How many rows were read, filtered, dropped, trained on and tested, and why."""
        import pandas as pd

        from logit_engine.results.data.flow import flow_of

        return pd.DataFrame(flow_of(self))

    @property
    def baseline(self) -> "pd.DataFrame":
        """Table 1, with a row for each variable, level and group."""
        import pandas as pd

        from logit_engine.results.data.baseline import FIELDS, baseline_records

        return pd.DataFrame(baseline_records(self.description), columns=list(FIELDS))

    @property
    def points(self) -> "pd.DataFrame":
        """The scorecard's bins, with their points. A score adds them to `scorecard.base`."""
        import pandas as pd

        from logit_engine.results.scorecards.scorecard import point_records

        return pd.DataFrame(point_records(self))

    @property
    def bands(self) -> "pd.DataFrame":
        """The event's rate in each band of scores, on the rows that judge the model."""
        import pandas as pd

        return pd.DataFrame(self.score_counts.bands)

    def beside(self, *others: "Analysis") -> "pd.DataFrame":
        """This as Model 1 and the others next to it, as texts. `attrs["note"]` goes under it."""
        import pandas as pd

        from logit_engine.results.model.side_by_side import as_texts, side_by_side_listing

        listing = side_by_side_listing([self, *others])
        names = [column.header for column in listing.columns[1:]]
        table = pd.DataFrame.from_dict(as_texts(listing), "index", columns=names)
        table.attrs["note"] = listing.note
        return table

    @property
    def methods(self) -> str:
        """A paragraph for a paper, on the choices that were made."""
        from logit_engine.results.methods.paragraph import methods_text

        return methods_text(self)

    @property
    def equation(self) -> str:
        """The steps from a row's values to its probabilities, a line for each."""
        from logit_engine.results.equation.text import equation_text

        return equation_text(self)

    def to_dict(self) -> dict[str, Any]:
        """What `logit-tui fit --json` prints."""
        from logit_engine.results.summary import summarise

        return summarise(self)
