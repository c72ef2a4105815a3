"""Behind `R`: the earlier visits to this file."""

import time
from dataclasses import replace
from functools import partial
from itertools import islice

from logit_engine.analysis import Analysis
from logit_engine.first_defaults import with_first_defaults
from logit_engine.spec.options import Spec
from logit_engine.support.notices import Refusal
from logit_engine.support.wording import counted
from logit_tui.explorer.prompts.pick import Choice, Pick
from logit_tui.explorer.state.visits import Visit
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.views.runs import difference

_MOST_LISTED = 200


def offer_visits(bench: Workbench) -> None:
    """A visit is left out if a later one holds all of it. If one is left, it is resumed at once."""
    visits: list[Visit] = []
    for visit in islice(bench.journal.other_visits(), _MOST_LISTED):
        alike = (later.stored_runs for later in visits if later.spec == visit.spec)
        if not any(all(run in runs for run in visit.stored_runs) for runs in alike):
            visits.append(visit)
    if not visits:
        raise Refusal("There is no earlier work on this file.")
    if len(visits) == 1:
        return _resume(bench, visits[0])
    choices = [
        Choice(_told(each), each, f"{counted(len(each.stored_runs), 'run'):>8}  {_when(each)}")
        for each in visits
    ]
    Pick("Earlier work, newest first", choices, partial(_resume, bench)).open()


def _told(visit: Visit) -> str:
    return difference(Spec(), visit.spec) or "the defaults"


def _when(visit: Visit) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(visit.ended))


def _as_first_meant(analysis: Analysis, *specs: Spec) -> list[Spec]:
    return [with_first_defaults(analysis, spec) for spec in specs]


def _resume(bench: Workbench, visit: Visit) -> None:
    spec, runs = visit.spec, visit.runs
    if visit.is_of_version_1:
        spec, *of_runs = bench.need(_as_first_meant, spec, *(run.spec for run in runs))
        runs = [replace(run, spec=own) for run, own in zip(runs, of_runs, strict=True)]
    bench.journal.resume(runs)
    bench.edit(spec)
    bench.say(f"Resumed: {_told(visit)}")
