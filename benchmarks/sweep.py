"""Every feature on shapes of many kinds: `python -m benchmarks.sweep [SHAPE…]`."""

import sys
import tempfile
import time
from functools import cache
from pathlib import Path

from benchmarks.tables import invented
from logit_engine import Refusal, analyze
from logit_engine.support.progress import Cancelled, watching
from logit_tui.export.files import write_export
from logit_tui.views.columns import profile_listings

LIMIT = 10  # seconds for one figure
SHAPES = {
    "200 rows": lambda: invented(200, 6, (4,)),
    "50k rows": lambda: invented(50_000, 10, (5, 20)),
    "500k rows": lambda: invented(500_000, 10, (5, 20)),
    "5M rows": lambda: invented(5_000_000, 10, (5, 20)),
    "2,000 columns": lambda: invented(10_000, 2000),
    "rare event": lambda: invented(500_000, 10, (5,), rate=0.0005),
    "ten classes": lambda: invented(50_000, 10, (5, 20), classes=10),
}


def features(frame, folder):
    """Each is what is set up before the clock starts, and what is timed."""

    def fresh(**options):
        return lambda: analyze(frame, **options)

    def fitted():
        analysis = analyze(frame)
        _ = analysis.scores
        return analysis

    shared = cache(fitted)

    def stage(name, **options):
        return shared, lambda analysis: getattr(analysis.revise(**options), name)

    def written(name, write):
        def prepare():
            write(folder / name)
            return analyze(folder / name)

        return prepare, lambda analysis: analysis.table

    return {
        "read CSV": written("t.csv", lambda path: frame.round(4).to_csv(path, index=False)),
        "read Parquet": written("t.parquet", frame.to_parquet),
        "column profile": (shared, lambda analysis: profile_listings(analysis, "x0", False, 12)),
        "split": (fresh(seed=time.time_ns() % 2**31), lambda analysis: analysis.rows),
        "fit": (fresh(), lambda analysis: analysis.coefficients),
        "evaluation": (fitted, lambda analysis: (analysis.scores.auc, analysis.calibrations)),
        "notices": stage("notices"),
        "Firth": stage("fit", penalty="firth"),
        "SGD": stage("fit", solver="sgd"),
        "variable tests": stage("tests"),
        "profile intervals": stage("coefficient_rows", ci="profile"),
        "crude odds ratios": stage("odds"),
        "marginal effects": stage("effects"),
        "diagnostics": stage("diagnostics"),
        "lasso by 10 folds": stage("fit", penalty="lasso"),
        "ridge by 10 folds": stage("fit", penalty="ridge"),
        "`--cv 5`": stage("cross_validation"),
        "backward selection": stage("fit", select="backward"),
        "genetic selection": stage("fit", select="genetic"),
        "PCA": stage("scores", extract="pca"),
        "Isomap": stage("scores", extract="isomap"),
        "autoencoder": stage("scores", extract="autoencoder"),
        "predict": (shared, lambda analysis: analysis.predictor.predict(frame)),
        "HTML report": (
            fitted,
            lambda analysis: write_export(analysis, folder / "r.html", "t.csv"),
        ),
    }


def measure(prepare, work) -> str:
    subject = prepare()
    start = time.perf_counter()

    def give_up_in_time(_):
        if time.perf_counter() - start > LIMIT:
            raise Cancelled

    try:
        with watching(give_up_in_time):
            work(subject)
    except Cancelled:
        return f"over {LIMIT}"
    except Refusal:
        return "–"
    seconds = time.perf_counter() - start
    return f"{seconds:.2g}" if seconds < 10 else f"{seconds:.0f}"


def main() -> None:
    shapes = [name for name in SHAPES if not sys.argv[1:] or name.startswith(tuple(sys.argv[1:]))]
    table: dict[str, list[str]] = {}
    with tempfile.TemporaryDirectory() as folder:
        # Loads every library and kernel, which would otherwise be charged to the first shape.
        for prepare, work in features(invented(25_000, 3, (3,)), Path(folder)).values():
            measure(prepare, work)
        for shape in shapes:
            for name, (prepare, work) in features(SHAPES[shape](), Path(folder)).items():
                table.setdefault(name, []).append(measure(prepare, work))
                print(f"{shape}: {name}: {table[name][-1]}", file=sys.stderr)
    print(f"| Seconds | {' | '.join(shapes)} |\n{'|---' * (len(shapes) + 1)}|")
    for name, cells in table.items():
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
