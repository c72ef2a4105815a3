"""How a result is declared: a table or chart as a Section, a single number as a Figure."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Generic, Literal, TypeVar

from logit_engine.inference import Inference
from logit_engine.results.numbers import fixed
from logit_engine.results.parts import Chart, Forest, Listing
from logit_engine.spec.declared import EXTRAS
from logit_engine.support.records import record

Json = dict[str, Any]
T = TypeVar("T")
Form = Callable[[Inference], T | None]  # it gives None where the model has no such thing

CHAPTERS = ("Data and choices", "Effects", "Model", "How the model was found", "Evaluation")
DATA, EFFECTS, MODEL, ROUTE, EVALUATION = CHAPTERS


@record
class Section:
    """Each form is computed only for a reader that draws it."""

    name: str  # if --show has this value, the section waits to be asked for
    chapter: str  # its heading in a report, which also tells its pane
    data: Form[Any] | None = None  # JSON under its name; with no name, a dict of several keys
    table: Form[Listing] | None = None
    chart: Form[Chart | Forest] | None = None
    view: str = ""  # its name in the pane, which offers it whatever the options are
    when: Callable[[Inference], object] = lambda _: True
    reported: Literal["as asked", "always", "only", "never"] = "as asked"
    for_sets: bool = False  # an evaluation that needs no probabilities, so matched sets have it
    charts: Form[Sequence[Chart]] | None = None  # in a report, where one `chart` is too few

    def belongs(self, analysis: Inference, in_report: bool = False) -> bool:
        """In a report, or else in the summary and the JSON."""
        if self.reported == ("never" if in_report else "only"):
            return False
        if self.chapter == EVALUATION and analysis.is_matched and not self.for_sets:
            return False
        waits = self.name in EXTRAS and not (in_report and self.reported == "always")
        return (not waits or self.name in analysis.spec.show) and bool(self.when(analysis))


@record
class Figure(Generic[T]):
    key: str
    label: str  # with none, it is in no table
    value: Callable[[T], Any]
    text: Callable[[Any], str] = fixed


def values(figures: Iterable[Figure[T]], subject: T) -> Json:
    return {figure.key: figure.value(subject) for figure in figures}


def texts(figures: Iterable[Figure[T]], subject: T) -> list[tuple[str, str]]:
    return [(each.label, each.text(each.value(subject))) for each in figures if each.label]
