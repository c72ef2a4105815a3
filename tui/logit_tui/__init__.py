from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from logit_tui.export.from_python import write_report

__all__ = ["write_report"]


def __getattr__(name: str) -> Any:
    """Loaded on first use, so that the explorer can draw before NumPy is imported."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.export.from_python"), name)
