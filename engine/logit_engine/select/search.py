"""Searches for the subset of variables with the lowest criterion."""

from collections.abc import Iterator
from dataclasses import field
from typing import NamedTuple

import numpy as np

from logit_engine.select.anchor import Subset
from logit_engine.select.judge import Judge
from logit_engine.support.arrays import Floats, Mask
from logit_engine.support.compiled import note_analysis
from logit_engine.support.progress import step
from logit_engine.support.records import record

_POPULATION = 30
_ELITE = 2
_STALE_GENERATIONS = 8
_MOST_GENERATIONS = 100
_NO_GAIN = 1e-6


@record
class Step:
    action: str  # such as "− Rainfall" or "generation 3"
    variables: tuple[str, ...]
    criterion: float
    mean: float | None = None  # of a generation


@record
class Search:
    """A search so far. Its last step is its best."""

    method: str
    criterion: str
    steps: tuple[Step, ...] = ()
    fits: int = 0
    shares: dict[str, float] = field(default_factory=dict)  # of the generation with each variable

    @property
    def variables(self) -> tuple[str, ...]:
        return self.steps[-1].variables


class _Move(NamedTuple):
    floor: float  # for its change in the criterion
    lost: tuple[int, ...] = ()
    gained: tuple[int, ...] = ()

    def made(self, subset: Subset) -> Subset:
        return subset.symmetric_difference(self.lost + self.gained)


class _Moves:
    """Those that may help, by their floors. They can be millions, of which a few are looked at."""

    def __init__(self, floors: Floats, inside: list[int], outside: list[int]) -> None:
        """`floors` has a row for each loss and then for none, and a column for no gain and each."""
        hopeful = np.flatnonzero(floors < 0)
        self._order = hopeful[floors.flat[hopeful].argsort(kind="stable")]
        self._floors, self._inside, self._outside = floors, inside, outside

    def after(self, count: int, highest: float = 0) -> Iterator[_Move]:
        for cell in self._order[count:]:
            row, column = divmod(int(cell), self._floors.shape[1])
            if self._floors[row, column] > highest:
                return
            lost, gained = self._inside[row : row + 1], self._outside[max(column - 1, 0) : column]
            yield _Move(float(self._floors[row, column]), tuple(lost), tuple(gained))


class Searcher:
    def __init__(self, judge: Judge, method: str, criterion: str, keep: Subset, seed: int) -> None:
        self._judge, self._keep, self._seed = judge, judge.needs(keep), seed
        self._free = [p for p, b in enumerate(judge.blocks) if p not in self._keep and b.names]
        self._search = Search(method, criterion)
        self._stop_at: int | None = None

    def run(self, stop_at: int | None = None) -> Search:
        """A backward or forward search may end early, once it has `stop_at` variables."""
        self._stop_at = stop_at if self._search.method in ("backward", "forward") else None
        method = self._search.method
        if method == "genetic":
            start = self._evolve()
        else:
            start = self._keep | frozenset(self._free if method == "backward" else ())
            self._score(start)
            self._record("start", start)
        self._descend(start, drop=method != "forward", add=method != "backward")
        search = self._search
        return Search(
            method, search.criterion, search.steps, len(self._judge.trials), search.shares
        )

    def _score(self, subset: Subset) -> float:
        with step(f"Searching, {len(self._judge.trials):,} models", 0, None, self._search):
            return self._judge.trial(subset).criterion

    def _record(self, action: str, subset: Subset, population: list[Subset] | None = None) -> None:
        judge, search = self._judge, self._search
        mean, shares = None, search.shares
        if population:
            mean = float(np.mean([judge.trials[each].criterion for each in population]))
            counts = {p: sum(p in each for each in population) for p in range(len(judge.blocks))}
            shares = {judge.blocks[p].name: count / len(population) for p, count in counts.items()}
        steps = (
            *search.steps,
            Step(action, judge.names(subset), judge.trials[subset].criterion, mean),
        )
        self._search = Search(search.method, search.criterion, steps, len(judge.trials), shares)

    def _descend(self, subset: Subset, drop: bool, add: bool) -> None:
        """Takes the best single move until none helps, as R's `step` does."""
        judge = self._judge
        while len(self._search.variables) != self._stop_at:
            with step("Searching", 0, None, self._search):
                here = judge.stand_at(subset)
                moves = self._moves(subset, drop, add)
            best, chosen = here.criterion - _NO_GAIN, None
            for at, move in enumerate(moves.after(0)):
                if here.criterion + move.floor > best:
                    break
                if judge.needs(other := move.made(subset)) != other:
                    continue
                if other not in judge.trials:
                    # Once one move is known, the floors tell which others may still beat it.
                    rest = moves.after(at, best - here.criterion) if chosen else [move]
                    hopeful = (each.made(subset) for each in rest)
                    with step("Searching", 0, None, self._search):
                        judge.try_together(hopeful)
                score = self._score(other)
                # A variable that is wholly aliased goes first, and at no cost.
                if other < subset and judge.trials[other].size == here.size:
                    chosen = move
                    break
                if score < best:
                    best, chosen = score - _NO_GAIN, move
            if chosen is None:
                return
            subset, signed = chosen.made(subset), (("−", chosen.lost), ("+", chosen.gained))
            words = (f"{sign} {judge.blocks[at].name}" for sign, own in signed for at in own)
            self._record(" ".join(words), subset)

    def _moves(self, subset: Subset, drop: bool, add: bool) -> _Moves:
        inside = [p for p in reversed(self._free) if p in subset] if drop else []
        outside = [p for p in self._free if p not in subset] if add else []
        floors = np.full((len(inside) + 1, len(outside) + 1), np.inf)
        floors[:-1, 0] = self._judge.least_changes(inside)
        # The genetic search ends with a climb that may also exchange two variables.
        exchanged = inside if self._search.method == "genetic" else []
        floors[-1 - len(exchanged) :, 1:] = self._judge.least_with(exchanged, outside)
        return _Moves(floors, inside, outside)

    def _evolve(self) -> Subset:
        judge, free = self._judge, np.array(self._free, int)
        generator = np.random.default_rng(self._seed)
        size = max(len(free), 1)

        def decoded(genes: Mask) -> Subset:
            return judge.needs(self._keep | frozenset(free[genes].tolist()))

        genomes = (
            generator.random((_POPULATION, len(free))) < np.linspace(0, 1, _POPULATION)[:, None]
        )
        best, stale = None, 0
        for generation in range(1, _MOST_GENERATIONS + 1):
            note_analysis()  # a generation costs dozens
            population = [decoded(genes) for genes in genomes]
            with step(f"Searching, {len(judge.trials):,} models", 0, None, self._search):
                judge.try_side_by_side(population)
            ranking = np.argsort([self._score(subset) for subset in population], kind="stable")
            leader = population[ranking[0]]
            stale = stale + 1 if leader == best else 0
            self._record(f"generation {generation}", leader, population)
            if leader != best:
                best = leader
                with step("Searching", 0, None, self._search):
                    judge.stand_at(best)
            if stale == _STALE_GENERATIONS:
                break
            # Parents win a tournament of two; each gene comes from either, and may flip.
            genomes = genomes[ranking]
            parents = generator.integers(_POPULATION, size=(2, 2, _POPULATION - _ELITE)).min(axis=0)
            chances = generator.random((2, _POPULATION - _ELITE, len(free)))
            children = np.where(chances[0] < 0.5, *genomes[parents]) ^ (chances[1] < 1 / size)
            genomes = np.concatenate([genomes[:_ELITE], children])
        return frozenset(leader)
