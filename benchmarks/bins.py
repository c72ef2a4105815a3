"""Binning and fitting the Australian table, beside optbinning.

optbinning pins its own dependencies. OPTBINNING_PYTHON names the interpreter of an environment
that has it, where this one does not.
"""

import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.fits import TARGET
from benchmarks.race import Race, Result, timed
from logit_engine import analyze

_PEER = """
import sys, time
import numpy as np, pandas as pd
from optbinning import BinningProcess
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

target, gaps = sys.argv[3], sys.argv[4]
train, test = map(pd.read_csv, sys.argv[1:3])
y, truth = ((rows.pop(target) == "Yes").to_numpy(int) for rows in (train, test))
words = {name: object for name in train if train[name].dtype.kind not in "fi"}
train, test = train.astype(words), test.astype(words)
options = {"metric_missing": "empirical"} if gaps == "own" else {}
start = time.perf_counter()
bins = BinningProcess(list(train), categorical_variables=list(words))
model = LogisticRegression(C=np.inf).fit(bins.fit_transform(train, y, **options), y)
seconds = time.perf_counter() - start
print(roc_auc_score(truth, model.predict_proba(bins.transform(test, **options))[:, 1]), seconds)
"""


def races(australia: Path, folder: Path) -> dict[str, Callable[[], Race]]:
    def bins() -> Race:
        rows = pd.read_csv(australia).drop(columns=["RISK_MM", "Date"], errors="ignore")
        rows = rows.dropna(subset=TARGET)
        is_test = np.random.default_rng(1).random(len(rows)) < 0.3
        train, test = rows[~is_test], rows[is_test]
        paths = folder / "bins-train.csv", folder / "bins-test.csv"
        for part, path in zip((train, test), paths, strict=True):
            part.to_csv(path, index=False)

        def work():
            analysis = analyze(train, target=TARGET, bin="all", categories="woe", test_size=0)
            return analysis, analysis.coefficients

        def held_out_auc(result) -> float:
            from sklearn.metrics import roc_auc_score

            scored = result[0].predictor.predict(test)
            return roc_auc_score(test[TARGET] == "Yes", scored.probability)

        def peer(gaps: str) -> Result:
            python = os.environ.get("OPTBINNING_PYTHON", sys.executable)
            output = subprocess.check_output([python, "-c", _PEER, *paths, TARGET, gaps])
            return Result(*map(float, output.split()[-2:]))

        return Race(
            "Bins, evidence and fit: 70% of the Australian table, with the AUC on the rest",
            10,
            timed(work, held_out_auc),
            {
                "optbinning": lambda: peer("neutral"),
                "optbinning, with evidence for gaps": lambda: peer("own"),
            },
            tolerance=0.01,  # on the AUC, since the bins differ
        )

    return {"bins": bins}
