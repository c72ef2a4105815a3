import pytest

from logit_tui.explorer import frame, keyboard
from logit_tui.explorer.panes.train import playhead
from logit_tui.explorer.state.faults import log


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    """Each test has its own state folder, and works in an empty one."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.delenv("NO_COLOR", raising=False)
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")


@pytest.fixture(autouse=True)
def patient_keys(monkeypatch):
    """However busy the machine is, no key gives way to the next."""
    monkeypatch.setattr(keyboard, "PATIENCE_SECONDS", 600)


@pytest.fixture(autouse=True)
def quick_runs(monkeypatch):
    """A run is shown in all its frames, with no wait between them."""
    monkeypatch.setattr(frame, "_ANIMATION_SECONDS", 0.001)
    monkeypatch.setattr(playhead, "_LEAST_SECONDS", 0)


@pytest.fixture(autouse=True)
def faults(monkeypatch):
    """The explorer shows a fault and goes on. A test does not."""
    shown = []
    monkeypatch.setattr(log, "error", lambda _, exc_info: shown.append(exc_info))
    yield shown
    if shown:
        raise shown[0]
