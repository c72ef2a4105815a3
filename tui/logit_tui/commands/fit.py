import json


def fit(source, spec, arguments):
    from logit_engine.analysis import Analysis
    from logit_engine.compiled import expect_one_fit

    expect_one_fit()
    print(json.dumps(Analysis(source, spec).to_dict(), indent=2))
