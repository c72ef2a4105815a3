"""What scoring came to, in counts that add across the parts of a file, and in words."""

from collections import Counter, defaultdict
from dataclasses import field

from logit_engine.evaluate.drift import Drift
from logit_engine.evaluate.population import Population
from logit_engine.evaluate.scores import Scores, joined_scores
from logit_engine.fit.families import NO_PROBABILITIES
from logit_engine.scoring.predictor import Predictor
from logit_engine.scoring.remarks import Reason, Remark
from logit_engine.support.records import record
from logit_engine.support.wording import counted, listed

_OPENINGS = {
    Reason.MISSING: "Not scored for a missing value",
    Reason.UNSEEN: "Not scored for a level that training never saw",
    Reason.WORD: "Not scored for a word among numbers",
    Reason.HUGE: "Not scored for a value too large to compute with",
    Reason.COMBINATION: "Not scored for a combination that training never saw",
    Reason.FILLED: "Missing values were filled in",
    Reason.WORD_FILLED: "The median took the place of words among numbers",
    Reason.FAR: "Scored, but far outside the training range",
    Reason.LUMPED: "Levels that training never saw counted as (other)",
    Reason.UNSEEN_BINNED: "Levels that training never saw fell in the average bin",
    Reason.OWN_BIN: "Missing values fell in their own bin",
    Reason.GAP_BINNED: "Missing values, which training never saw, fell in the average bin",
    Reason.WORD_BINNED: "Words among numbers were binned as missing",
    Reason.SOURCE_WORD: "Scored, with a cell that was read as missing",
    Reason.SOURCE_UNSEEN: "Scored, with a level that training never saw",
    Reason.UNDEFINED: "Scored, with a stand-in for what has no finite value",
    Reason.COMBINATION_SCORED: "Scored, with a combination that training never saw",
    Reason.DISAGREEING: "Scored without an aliased column, which no longer follows from others",
}
_UNCHECKED = (
    "This model left out aliased terms, and its earlier format does not say which combinations of "
    "values training never saw. Such rows are scored, but not from the data. Fit and save it again."
)


@record
class Totals:
    """`sum(parts, Totals())` gives those of the whole file."""

    rows: int = 0
    scored: int = 0
    remarks: Counter[Remark] = field(default_factory=Counter)
    known: tuple[Scores, ...] = ()  # the scored rows that have an outcome
    renamed: dict[str, str] = field(default_factory=dict)  # the file's columns that gave way
    population: Population | None = None

    def __add__(self, other: "Totals") -> "Totals":
        return Totals(
            self.rows + other.rows,
            self.scored + other.scored,
            self.remarks + other.remarks,
            self.known + other.known,
            self.renamed | other.renamed,
            self.population + other.population
            if self.population and other.population
            else self.population or other.population,
        )

    def drift(self, predictor: Predictor) -> Drift | None:
        before, after = predictor.population, self.population
        if not (before and after):
            return None
        return Drift.between(predictor.model, before, after, predictor.dates)

    def sentences(self, predictor: Predictor) -> list[str]:
        share = "" if self.scored == self.rows else f"{self.scored:,} of "
        told = [f"Scored {share}{counted(self.rows, 'row')}. {_rule(predictor)}"]
        told += filter(None, map(self._about, Reason))
        told += [_UNCHECKED] * (not predictor.relations.are_known)
        drift = self.drift(predictor)
        if drift and (sentence := drift.told("These rows", predictor.titles)):
            told.append(sentence)
        told += [f"The file's own column {old} is now {new}." for old, new in self.renamed.items()]
        return told + ([self._about_outcome(predictor)] if self.known and self.scored else [])

    def _about(self, reason: Reason) -> str:
        sizes, details = Counter[str](), defaultdict[str, list[str]](list)
        # Ties go by name, so that the words never depend on how a file was cut into parts.
        own = sorted((-n, *remark[1:]) for remark, n in self.remarks.items() if remark[0] is reason)
        for negated, column, detail in own:
            sizes[column] -= negated
            details[column] += [detail] if detail else []
        columns = [
            f"{column} in {counted(size, 'row')}"
            + (f" ({listed(details[column], 4)})" if details[column] else "")
            for column, size in sizes.most_common()
        ]
        return f"{_OPENINGS[reason]}: {listed(columns)}." if columns else ""

    def _about_outcome(self, predictor: Predictor) -> str:
        scores = joined_scores(self.known)
        auc = scores.auc if len(scores.y) else None
        return about_outcome(predictor, auc, len(scores.y), scores.weights is not None)


def about_outcome(predictor: Predictor, auc: float | None, rows: int, is_weighted: bool) -> str:
    outcome = predictor.model.recipe.outcome
    name = outcome.name
    if not rows:
        return f"There is no AUC, since no scored row has a known class of {name}."
    if auc is None:
        return f"There is no AUC, since the scored rows have only one class of {name}."
    kind = "AUC" if len(outcome.classes) == 2 else "Mean AUC of each class against the rest:"
    weighted = f", weighted by {predictor.spec.weights}" if is_weighted else ""
    if outcome.trials:  # each row is there for its events and for its others
        rows, weighted = rows // 2, f", over their {outcome.trials.name}"
    return f"{kind} {auc:.3f} on the {counted(rows, 'scored row')} with a known {name}{weighted}."


def _rule(predictor: Predictor) -> str:
    outcome, threshold = predictor.model.recipe.outcome, predictor.threshold
    if predictor.model.is_conditional:
        return f"{NO_PROBABILITIES} Each row has its odds ratio against the typical row."
    if threshold is None:
        return f"The likeliest class of {outcome.name} is predicted."
    event = f"{outcome.name} = {outcome.classes[1]}"
    where = "" if predictor.model.group_sd is None else " in a new group of typical risk"
    return f"{event} is predicted where its probability{where} is above {threshold:.4g}."
