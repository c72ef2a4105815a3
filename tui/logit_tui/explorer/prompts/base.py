"""What every dialog has in common."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Input

from logit_tui.explorer.widgets.keys import QuickScreen, bindings, key
from logit_tui.explorer.widgets.panel import Panel


class Dialog(ModalScreen[None], QuickScreen, inherit_bindings=False):
    """A panel over the panes. Like them it is drawn anew after each key and each result."""

    BINDINGS = bindings(
        key("escape ctrl+c", "close", label="close"),
        key("C", "app.copy_table"),
        key("P", "app.save_chart"),
        key("e", "app.save_table"),
    )

    def __init__(self, *fields: Widget, panel: Panel | None = None) -> None:
        """The `fields` lie on the panel. The first of them has the focus, or else the panel."""
        super().__init__()
        self.panel, self._fields = panel or Panel(), fields
        self.sequel: Callable[[], object] | None = None

    @property
    def takes_text(self) -> bool:
        return bool(self._fields) and isinstance(self._fields[0], Input)

    def compose(self) -> ComposeResult:
        with self.panel:
            yield from self._fields

    def on_mount(self) -> None:
        self.set_focus((*self._fields, self.panel)[0], scroll_visible=False)

    def draw(self, width: int, height: int) -> tuple[int, int]:
        """Fills the panel, given the most room within its frame. Returns how much it would like."""
        raise NotImplementedError

    def open(self) -> None:
        self.present(True)
        self._mounting = self.app.push_screen(self)

    async def mounted(self) -> None:
        if not self.is_mounted:
            await self._mounting

    def present(self, shown: bool) -> None:
        """A little above the middle, under the tabs."""
        self.panel.display = shown
        if shown:
            room = max(self.app.size.width - 4, 20), max(self.app.size.height - 5, 3)
            width, height = map(min, self.draw(*room), room)
            left, top = (room[0] - width) // 2, 1 + (room[1] - height) * 2 // 5
            _place(self.panel, left, top, width + 4, height + 2)

    def place(self, field: Widget, line: int, width: int, height: int = 1, indent: int = 0) -> None:
        """Over that line of the panel's content."""
        _place(field, 2 + indent, 1 + line, width - indent, height)

    def action_close(self, sequel: Callable[[], object] | None = None) -> None:
        """The `sequel` is done next, as if it were a key: it may wait, refuse or open a dialog."""
        self.sequel = sequel
        self.dismiss()


def _place(widget: Widget, left: int, top: int, width: int, height: int) -> None:
    widget.styles.offset, widget.styles.width, widget.styles.height = (left, top), width, height
