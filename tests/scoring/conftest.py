import io

import pandas as pd
import pytest

from logit_engine import Spec
from logit_engine.scoring.new_rows import score_file
from tests.scoring.models import fitted


@pytest.fixture
def score(tmp_path):
    def score(text, predictor=None, **reading):
        (path := tmp_path / "new.csv").write_text(text, "utf-8")
        scored = score_file(predictor or fitted().predictor, path, Spec(**reading))
        written = io.BytesIO(b"".join(scored.csv_chunks()))
        return pd.read_csv(written, dtype=str, na_filter=False), " ".join(scored.summary)

    return score
