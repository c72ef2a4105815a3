"""With a thousand columns one pass or factor takes seconds, and no watcher may wait so long."""

from collections.abc import Callable

from logit_engine.design.design import Design, Result
from logit_engine.support.progress import waiting_for

_QUICK_CELLS = 1_000_000  # of the Hessian


def attended(
    task: str, design: Design, work: Callable[[], Result], is_dense: bool = False
) -> Result:
    """`is_dense` if the work crosses even thousands of levels with each other."""
    columns = len(design.terms) if is_dense else int(design.in_border.sum())
    cells = len(design.terms) * columns * (len(design.class_weights) - 1) ** 2
    return attended_if_large(task, cells, work)


def attended_if_large(task: str, cells: int, work: Callable[[], Result]) -> Result:
    return waiting_for(task, work) if cells > _QUICK_CELLS else work()
