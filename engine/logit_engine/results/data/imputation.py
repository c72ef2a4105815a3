"""What multiple imputation drew."""

from dataclasses import replace

from logit_engine.impute.draws import Drawn, drawn_values
from logit_engine.inference import Inference
from logit_engine.results.numbers import brief, count, percent
from logit_engine.results.parts import Col, Columns, Listing, tabulated
from logit_engine.results.section import DATA, Json, Section


def drawn_listing(analysis: Inference) -> Listing | None:
    if not (imputations := analysis.imputations):
        return None

    def mean(each: Drawn, value: float) -> str:
        return brief(value) if each.level is None else percent(value)

    columns: Columns[Drawn] = [
        (Col("variable", "text"), lambda each: each.variable),
        (Col("missing"), lambda each: count(each.missing)),
        (Col("share", spare=1), lambda each: (percent(each.share), "muted")),
        (Col("compared by", "text"), lambda each: (each.level or "mean", "muted")),
        (Col("known"), lambda each: mean(each, each.known)),
        (Col("drawn"), lambda each: mean(each, each.drawn)),
    ]
    note = "Drawn values differ from known ones where the rows with gaps are of another kind."
    title = f"Imputed values · {len(imputations)} imputations"
    return replace(tabulated(title, columns, drawn_values(imputations), note), is_detail=True)


def _data(analysis: Inference) -> Json | None:
    own = analysis.imputations
    return {"imputations": len(own), "variables": drawn_values(own)} if own else None


SECTIONS = [Section("imputation", DATA, _data, drawn_listing, when=lambda a: a.imputations)]
