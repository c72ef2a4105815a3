"""The bins of one variable, and the keys that move, merge and split them."""

from functools import partial

from logit_engine.analysis import Analysis
from logit_engine.prepare import bin_edits
from logit_engine.prepare.variables import Bins, Category
from logit_engine.spec.options import Spec
from logit_engine.support.notices import Refusal
from logit_tui.explorer.prompts.column_options import ask_cuts
from logit_tui.explorer.prompts.pick import Choice, Pick
from logit_tui.explorer.state import binning
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.keys import bindings, key, sideways
from logit_tui.explorer.widgets.listview import ListView
from logit_tui.views.bins import own_bins_listing


def _category(analysis: Analysis, name: str) -> Category:
    if name not in analysis.information:
        raise Refusal(f"{name} is out of the model.")
    return analysis.information[name].category


def _moved(analysis: Analysis, name: str, place: int, direction: int) -> bin_edits.Cuts:
    bins = _category(analysis, name)
    assert isinstance(bins, Bins)
    return bin_edits.with_cut_moved(analysis.binner, bins, place, direction)


def _split_range(analysis: Analysis, name: str, place: int) -> bin_edits.Cuts:
    bins = _category(analysis, name)
    assert isinstance(bins, Bins)
    return bin_edits.with_range_split(analysis.binner, bins, place)


def _split_pool(analysis: Analysis, name: str, level: int) -> bin_edits.Pools:
    return bin_edits.with_pool_split(analysis.binner, _category(analysis, name), level)


class BinList(ListView):
    BINDINGS = bindings(
        sideways("move_cut", "Move the cut between this bin and the next", "move cut"),
        key("m", "merge", "Merge this bin with the next", "merge"),
        key("s", "split", "Split this bin where its rows differ most", "split"),
        key("enter", "type_cuts", "Type the cuts", "type cuts"),
        key("x", "move_level", "Move one of its levels to another bin", "move a level"),
        key("0", "relearn", "Learn this variable's bins again", "relearn"),
    )

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self.variable, self.is_number = "", False
        self._last_move: tuple[Spec, int] | None = None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        of_numbers = {"move_cut": True, "type_cuts": True, "move_level": False}
        return of_numbers.get(action, self.is_number) == self.is_number

    def _category(self) -> Category:
        self.load(self._bench.need(own_bins_listing, self.variable, browsing=True))
        return self._bench.need(_category, self.variable, browsing=True)

    def _editable(self) -> Category:
        category = self._category()
        if self.item == category.blank_level:
            raise Refusal("Missing values stay in a bin of their own.")
        return category

    def _boundary(self, category: Category) -> int:
        """The place of the first of the two bins that meet here. The last meets the one before."""
        count = len(set(category.level_of))
        if count < 2:
            raise Refusal("There is only one bin. Press s to split it.")
        return min(self.cursor, count - 2)

    def _set_cuts(self, cuts: bin_edits.Cuts, merge: bool = False) -> None:
        self._bench.edit(binning.with_cuts(self._bench.exact_spec, self.variable, cuts), merge)

    def _set_pools(self, pools: bin_edits.Pools) -> None:
        self._bench.edit(binning.with_pools(self._bench.exact_spec, self.variable, pools))

    def action_move_cut(self, direction: int) -> None:
        place = self._boundary(self._editable())
        cuts = self._bench.need(_moved, self.variable, place, direction, browsing=True)
        # A run of moves is undone as one.
        self._set_cuts(cuts, merge=self._last_move == (self._bench.spec, place))
        self._last_move = self._bench.spec, place

    def action_merge(self) -> None:
        category = self._editable()
        self.cursor = place = self._boundary(category)
        if isinstance(category, Bins):
            return self._set_cuts(category.cuts[:place] + category.cuts[place + 1 :])
        pools = [pool for pool in bin_edits.pools_of(category) if pool]
        pools[place : place + 2] = [pools[place] + pools[place + 1]]
        self._set_pools(pools)

    def action_split(self) -> None:
        need = partial(self._bench.need, browsing=True)
        if isinstance(self._editable(), Bins):
            return self._set_cuts(need(_split_range, self.variable, self.cursor))
        self._set_pools(need(_split_pool, self.variable, self.item))

    def action_type_cuts(self) -> None:
        bins = self._category()
        assert isinstance(bins, Bins)
        ask_cuts(self._bench, self.variable, bins.cuts)

    def action_move_level(self) -> None:
        category, own = self._editable(), self.item
        pools = [*bin_edits.pools_of(category), ()]

        def move(level: str, place: int) -> None:
            left = [tuple(each for each in pool if each != level) for pool in pools]
            left[place] += (level,)
            self._set_pools(left)

        def ask_where(level: str) -> None:
            places = [(n, at) for at, n in enumerate(category.levels) if pools[at] and at != own]
            places += [("a bin of its own", len(pools) - 1)] * (len(pools[own]) > 1)
            choices = [Choice(*each) for each in places]
            Pick(f"Move {level} to", choices, partial(move, level)).open()

        if len(pools[own]) == 1:
            self._boundary(category)
            return ask_where(pools[own][0])
        Pick("Level to move", [Choice(level, level) for level in pools[own]], ask_where).open()

    def action_relearn(self) -> None:
        self._bench.edit(binning.with_learned_bins(self._bench.exact_spec, self.variable))
