"""Contestants take turns, and only those that reach our deviance count."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field

ROUNDS = 5
_HOPELESS = 2.5  # times the best peer's first run; such a peer is not run again


@dataclass(frozen=True)
class Result:
    deviance: float | None  # None where there is nothing to check
    seconds: float
    megabytes: float | None = None


Contestant = Callable[[], Result]


def timed(work: Callable[[], object], deviance: Callable[..., float | None]) -> Contestant:
    """`deviance` is worked out from the result after the clock has stopped."""

    def run() -> Result:
        start = time.perf_counter()
        outcome = work()
        seconds = time.perf_counter() - start
        return Result(deviance(outcome), seconds)

    return run


@dataclass(frozen=True)
class Race:
    work: str
    goal: float
    ours: Contestant
    peers: dict[str, Contestant]
    tolerance: float = 1e-6  # on the deviance, relative
    unranked: dict[str, Contestant] = field(default_factory=dict)  # shown, but not compared
    rounds: int = ROUNDS

    def run(self) -> str:
        """Prints every contestant, and returns the line for the table."""
        print(f"\n{self.work}", flush=True)
        everyone = {"logit-tui": self.ours, **self.peers, **self.unranked}
        # The first turn compiles and fills caches, and is not counted for those who run again.
        first = {name: run() for name, run in everyone.items()}
        right = [name for name in self.peers if self._agrees(first[name], first["logit-tui"])]
        best = min((first[name].seconds for name in right), default=0)
        close = [name for name in right if first[name].seconds < _HOPELESS * best]
        results: dict[str, list[Result]] = {
            name: [] for name in ("logit-tui", *close, *self.unranked)
        }
        for _ in range(self.rounds if best < 5 else 3):
            for name, own in results.items():
                time.sleep(0.2)  # lets the threads of the one before go to sleep
                own.append(everyone[name]())
        medians = {name: _median(results.get(name, [first[name]])) for name in everyone}
        for name, result in medians.items():
            verdict = "  (another deviance)" if name in self.peers and name not in right else ""
            print(f"  {name:<44}{_text(result):>20}  {result.deviance or '':<22}{verdict}")
        if not close:
            return f"| {self.work} | {_text(medians['logit-tui'])} | none agreed | | | |"
        ours, fastest = medians["logit-tui"], min(close, key=lambda name: medians[name].seconds)
        ratio = medians[fastest].seconds / ours.seconds
        cells = self.work, _text(ours), fastest, _text(medians[fastest]), f"{ratio:.1f}×"
        return f"| {' | '.join(cells)} | {self.goal:g}× |"

    def _agrees(self, peer: Result, ours: Result) -> bool:
        if peer.deviance is None or ours.deviance is None:
            return True
        return abs(peer.deviance / ours.deviance - 1) <= self.tolerance


def _median(results: list[Result]) -> Result:
    sizes = [result.megabytes for result in results if result.megabytes]
    seconds = statistics.median(result.seconds for result in results)
    return Result(results[0].deviance, seconds, statistics.median(sizes) if sizes else None)


def _text(result: Result) -> str:
    seconds = (
        f"{result.seconds * 1000:.3g} ms" if result.seconds < 0.1 else f"{result.seconds:.3g} s"
    )
    return seconds + (f", {result.megabytes:,.0f} MB" if result.megabytes else "")
