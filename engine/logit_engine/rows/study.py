"""The study's design: the columns that tell how the rows came about."""

from logit_engine.support.records import record


@record
class Study:
    group: str | None = None
    strata: str | None = None
    pooled_strata: tuple[tuple[str, ...], ...] = ()  # as they were typed
    is_survey: bool = False  # the weights, if there are any, are sampling weights
    trials: str | None = None
    are_shares: bool = False  # the target is a share of the trials, and not a count
    offset: str | None = None

    @property
    def labels(self) -> list[str]:
        """The columns that are read as levels."""
        return [name for name in (self.group, self.strata) if name]

    @property
    def columns(self) -> list[str]:
        return [*self.labels, *filter(None, (self.trials, self.offset))]

    @property
    def has_units(self) -> bool:
        return bool(self.group or self.is_survey)
