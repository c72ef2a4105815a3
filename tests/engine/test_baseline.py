"""Table 1 against R, on invented rows."""

import numpy as np
import pandas as pd
import pytest

from logit_engine import Refusal, analyze
from logit_engine.describe import fisher
from logit_engine.results.contents import listings
from logit_engine.results.data.baseline import baseline_listing
from logit_engine.results.parts import indented, text_of
from tests.engine.r import ask_r
from tests.engine.tables import close


def invented(count=240):
    random = np.random.default_rng(4)
    frame = pd.DataFrame(
        {
            "age": random.normal(50, 10, count).round(1),
            "crp": random.lognormal(1, 1, count).round(6),  # svyranktest takes ties in row order
            "smoke": random.integers(0, 2, count),
            "site": random.choice(["east", "north", "west"], count),
            "stage": random.choice(list("abcd"), count, p=[0.6, 0.3, 0.07, 0.03]),
            "n": random.integers(1, 5, count),
            "w": random.uniform(1, 9, count).round(6),
            "psu": np.arange(count) % 24,
            "stratum": np.arange(count) % 4,
        }
    )
    frame["y"] = (random.logistic(size=count) < (frame.age - 55) / 15 + frame.smoke).astype(int)
    frame.loc[::11, "age"] = frame.loc[::13, "site"] = None
    return frame


FRAME = invented()
USE = {"target": "y", "use": "age,crp,smoke,site,stage"}
SURVEY = {"weights": "w", "group": "psu", "strata": "stratum"}
CASES = {
    "plain": {},
    "by_site": {"by": "site"},
    "counted": {"weights": "n", "weight_kind": "frequency"},
    "survey": SURVEY,
    "survey_by_site": {**SURVEY, "by": "site"},
    "clustered": {"group": "psu"},
}
SCRIPT = """
d$site[d$site == ""] <- NA; d <- droplevels(d); d$smoke <- factor(d$smoke)
pairs <- function(k, f) mean(combn(k, 2, function(p) f(p[1], p[2])))
of_means <- function(m, v) pairs(length(m), function(i, j) abs(m[i] - m[j]) / sqrt(mean(v[c(i, j)])))
of_shares <- function(s) pairs(ncol(s), function(i, j) {
  a <- s[-1, i]; b <- s[-1, j]; cov <- function(p) diag(p, length(p)) - p %o% p
  sqrt(drop((a - b) %*% MASS::ginv((cov(a) + cov(b)) / 2) %*% (a - b)))
})
plain <- function(d, by) {
  d <- d[!is.na(d[[by]]), ]; g <- factor(d[[by]]); found <- list()
  for (v in c("age", "crp")) {
    x <- c(list(d[[v]]), unname(split(d[[v]], g))); each <- function(f, ...) sapply(x, f, ..., na.rm = TRUE)
    found[[v]] <- list(mean = each(mean), sd = each(sd), q1 = unname(each(quantile, .25)),
      median = each(median), q3 = unname(each(quantile, .75)), missing = sapply(x, function(a) sum(is.na(a))),
      smd = of_means(each(mean)[-1], each(var)[-1]),
      p = if (v == "age") oneway.test(d[[v]] ~ g)$p.value else kruskal.test(d[[v]], g)$p.value)
  }
  for (v in setdiff(c("smoke", "site", "stage"), by)) {
    n <- table(d[[v]], g); all <- cbind(rowSums(n), n); chi <- chisq.test(n, correct = FALSE)
    found[[v]] <- list(count = c(all), share = c(prop.table(all, 2)), smd = of_shares(prop.table(n, 2)),
      p = if (min(chi$expected) < 5) fisher.test(n, workspace = 2e7)$p.value else chi$p.value)
  }
  found
}
designed <- function(design, by, found = list()) {
  design <- update(design, g = factor(design$variables[[by]])); design <- subset(design, !is.na(g))
  for (v in c("age", "crp")) {
    own <- update(design, x = design$variables[[v]]); own <- subset(own, !is.na(x))
    parts <- c(list(own), lapply(levels(own$variables$g), function(l) subset(own, g == l)))
    each <- function(f, ...) sapply(parts, function(p) unname(coef(f(~x, p, ...))))
    test <- if (v == "age") regTermTest(svyglm(x ~ g, own), ~g)$p else svyranktest(x ~ g, own)$p.value
    found[[v]] <- list(mean = each(svymean), sd = sqrt(each(svyvar)), q1 = each(svyquantile, .25),
      median = each(svyquantile, .5), smd = of_means(each(svymean)[-1], each(svyvar)[-1]), p = c(test))
  }
  for (v in setdiff(c("smoke", "site", "stage"), by)) {
    own <- update(design, x = design$variables[[v]]); own <- subset(own, !is.na(x))
    n <- table(own$variables$x, own$variables$g); w <- svytable(~ x + g, own)
    found[[v]] <- list(count = c(cbind(rowSums(n), n)), share = c(prop.table(cbind(rowSums(w), w), 2)),
      smd = of_shares(prop.table(w, 2)), p = unname(svychisq(~ x + g, own)$p.value))
  }
  found
}
survey <- svydesign(~psu, strata = ~stratum, weights = ~w, data = d)
out$plain <- plain(d, "y"); out$by_site <- plain(d, "site")
out$counted <- plain(d[rep(seq_len(nrow(d)), d$n), ], "y")
out$survey <- designed(survey, "y"); out$survey_by_site <- designed(survey, "site")
out$clustered <- lapply(designed(svydesign(~psu, data = d), "y"), `[`, "p")
"""  # noqa: E501


@pytest.fixture(scope="module")
def from_r():
    return ask_r("survey MASS", SCRIPT, d=FRAME)


@pytest.mark.parametrize("case", CASES)
def test_figures_are_those_of_r(case, from_r):
    table = analyze(FRAME, **USE, **CASES[case], baseline_tests=True).baseline
    for name, figures in from_r[case].items():
        own = table[table.variable == name]
        for figure, expected in figures.items():
            is_drawn = figure == "p" and "simulation" in own.test.iloc[0]
            found = own[figure].iloc[0] if figure in ("smd", "p") else own[figure]
            close(found, expected, 0.01 if is_drawn else 1e-6)


def cells(**options):
    listing = baseline_listing(analyze(options.pop("frame", FRAME), **USE | options))
    return {indented(row[0]): [text_of(cell) for cell in row[1:]] for row in listing.rows}, listing


def test_each_number_gets_the_form_that_suits_it_or_is_asked_for():
    def forms(**options):
        found = analyze(FRAME, **USE, **options).description.entries
        return [entry.form for entry in found[:3]]

    assert forms() == ["mean", "median", "counts"]
    assert forms(describe={"all": "median", "crp": "mean"}) == ["median", "mean", "median"]
    with pytest.raises(Refusal, match="site is a category"):
        forms(describe={"site": "mean"})


def test_it_reads_as_a_papers_table_and_has_p_values_only_on_request():
    rows, listing = cells(title={"smoke": "Smoking", "smoke[1]": "Yes", "y[1]": "Ill"})
    smokers = FRAME.smoke.sum()
    assert rows["Smoking: Yes"][0] == f"{smokers} ({smokers / 240:.1%})"
    assert list(rows)[:3] == ["N", "age", "  missing"] and "  east" in rows
    assert [column.header for column in listing.columns] == ["", "overall", "y 0", "Ill", "SMD"]
    lost = FRAME[["age", "site"]].isna().any(axis=1).sum()
    assert f"The model drops {lost} of them" in listing.note


def test_it_is_of_the_rows_that_are_kept_and_are_no_test_rows():
    kept = FRAME[FRAME.n > 1]
    options = {"where": "n > 1", "test_where": "stratum == 0"}
    assert cells(**options, by="none")[0]["N"] == [str((kept.stratum > 0).sum())]
    sizes = [len(kept), (kept.stratum > 0).sum(), (kept.stratum == 0).sum()]
    assert cells(**options, by="test")[0]["N"][:3] == list(map(str, sizes))
    assert cells(test_size=0.5)[0] == cells(missing="multiple")[0] == cells()[0]


def test_trials_count_as_the_rows_written_out():
    frame = FRAME.assign(y=FRAME.y * (FRAME.n // 2))
    written = frame.loc[frame.index.repeat(frame.n)]
    written["y"] = np.where(written.groupby(level=0).cumcount() < written.y, "yes", "no")
    for by in (None, "site"):
        options = {"by": by, "baseline_tests": True}
        assert cells(frame=frame, trials="n", **options)[0] == cells(frame=written, **options)[0]


def test_levels_are_merged_as_in_the_model_and_many_are_lumped():
    assert "  c+d" in cells(merge={"stage": "c,d"})[0]
    frame = FRAME.assign(stage=[f"s{k % 80}" for k in range(240)])
    found = analyze(frame, **USE, categorical="stage").description.entries[-1]
    assert len(found.levels) == 60 and found.figures[:, 0].sum() == 240


def test_a_group_with_no_values_has_no_figures():
    frame = FRAME.assign(
        age=FRAME.age.where(FRAME.smoke == 1), site=FRAME.site.where(FRAME.smoke == 1)
    )
    rows, _ = cells(frame=frame, by="smoke", baseline_tests=True, missing="impute")
    assert rows["age"][1] == rows["  east"][1] == "–" and rows["age"][3:] == ["–", "–"]


def test_fishers_test_by_simulation_is_near_the_exact_one(monkeypatch):
    counts = np.array([[9, 3, 1], [4, 6, 2], [0, 2, 3]])
    exact, is_exact = fisher.fisher_p(counts)
    monkeypatch.setattr(fisher, "_MOST_CELLS", 10)
    assert is_exact and fisher.fisher_p(counts) == (pytest.approx(exact, abs=0.003), False)


def test_its_options_ask_for_it_and_reports_have_it_anyway():
    plain = analyze(FRAME, **USE)
    assert "baseline" not in plain.to_dict()
    assert plain.revise(by="smoke").to_dict()["baseline"]["groups"] == {
        str(level): size for level, size in FRAME.smoke.value_counts().items()
    }
    for analysis in (plain, plain.revise(show="baseline")):
        titles = [listing.title for _, listing in listings(analysis, in_report=True)]
        assert titles.count("Table 1 by y · 240 rows") == 1


@pytest.mark.parametrize(("by", "words"), [("age", "too many values"), ("test", "--test-where")])
def test_groups_that_cannot_be_are_refused(by, words):
    with pytest.raises(Refusal, match=words) as raised:
        _ = analyze(FRAME, **USE, by=by).baseline
    assert raised.value.fixes[0].asks == "by"
