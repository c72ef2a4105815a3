"""Dying workers, absent schedulers, damaged parts and choices that cannot run."""

import socket
import sys
from pathlib import Path

import psutil
import pytest
from distributed import Client, LocalCluster

from logit_engine.analysis import analyze_on_cluster
from logit_engine.distributed import joining, workers
from logit_engine.spec.options import Spec
from logit_engine.support.notices import Refusal
from logit_engine.support.progress import watching
from tests.cluster.tables import people, write_parts
from tests.cluster.waiting import eventually


def fitted(source, address, **options):
    with analyze_on_cluster(str(source), Spec().but(**options), address) as analysis:
        return analysis.to_dict()


def worker_processes(address):
    with Client(address, set_as_default=False) as client:
        client.wait_for_workers(2)
        return list(map(psutil.Process, client.run(lambda: psutil.Process().pid).values()))


@pytest.fixture
def closed_port():
    """Bound, so that nobody else can take it, but not listening."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"tcp://127.0.0.1:{held.getsockname()[1]}"


def test_a_worker_killed_in_mid_fit_changes_nothing(address, tmp_path):
    parts = write_parts(people(4000).drop(columns="grade"), tmp_path / "parts", 8)
    victims = worker_processes(address)[:1]
    undisturbed = fitted(parts, address)

    def kill_once(progress):
        if progress.task.startswith("Pass 6") and progress.done and victims:
            victims.pop().kill()

    with watching(kill_once):
        assert fitted(parts, address) == undisturbed
    assert not victims


def test_an_unreachable_scheduler_is_named(survey_files, closed_port, monkeypatch):
    monkeypatch.setattr(joining, "CONNECT_SECONDS", 0.5)
    with pytest.raises(Refusal, match=f"No Dask scheduler answers at {closed_port}"):
        fitted(survey_files[0], closed_port)


def test_a_scheduler_without_workers(survey_files, monkeypatch):
    monkeypatch.setattr(workers, "WORKER_SECONDS", 0.3)
    options = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with (
        LocalCluster(n_workers=0, host="127.0.0.1", **options) as cluster,
        pytest.raises(Refusal, match="has no workers"),
    ):
        fitted(survey_files[0], cluster.scheduler_address)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda data: data[: len(data) // 2], "is damaged"),
        (lambda data: data[:4] + bytes(900) + data[904:], "is damaged"),
        (lambda data: b"", "is empty"),
        (lambda data: people(9).drop(columns="age").to_parquet(), "lacks age"),
    ],
    ids=["footer", "page", "empty", "columns"],
)
def test_a_damaged_part_is_named(address, tmp_path, spoil, words):
    parts = write_parts(people(900), tmp_path / "parts", 3)
    path = Path(parts, "part-9.parquet")
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(Refusal, match=f"part-9.parquet {words}"):
        fitted(parts, address)


def test_a_part_that_changes_between_passes(address, tmp_path):
    parts = write_parts(people(900), tmp_path / "parts", 3)
    with analyze_on_cluster(parts, Spec(), address) as analysis:
        analysis.check()
        people(50).to_parquet(Path(parts, "part-9.parquet"))
        with pytest.raises(Refusal, match=r"part-9\.parquet changed"):
            analysis.to_dict()


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({"solver": "sgd"}, "--solver sgd"),
        ({"extract": "pca"}, "--extract pca"),
        ({"cv": 5}, "--cv"),
        ({"penalty": "ridge"}, "--penalty ridge without a number for --strength"),
        ({"penalty": "elastic", "strength": "1se"}, "without a number for --strength"),
    ],
)
def test_what_cannot_run_is_refused_before_connecting(survey_files, closed_port, options, name):
    with pytest.raises(Refusal, match=f"{name} cannot run with --cluster"):
        fitted(survey_files[0], closed_port, **options)


@pytest.mark.parametrize("typed", ["", "tcp://", "http://127.0.0.1:1", "127.0.0.1:99999"])
def test_an_address_that_is_none(survey_files, typed):
    with pytest.raises(Refusal, match="Give local, or tcp://HOST:PORT"):
        fitted(survey_files[0], typed)


@pytest.mark.parametrize("module", ["distributed", "cryptography"])
def test_without_the_extra_the_install_command_is_given(survey_files, monkeypatch, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(Refusal, match=r"pip install '\.\[cluster\]'"):
        fitted(survey_files[0], "local")


def test_workers_free_their_disk_when_the_analysis_ends(address, survey_files):
    def stores():
        from logit_engine.distributed import part_store

        return list(part_store._stores)

    with Client(address, set_as_default=False) as client:
        with analyze_on_cluster(survey_files[0], Spec(use=("age",)), address) as analysis:
            assert analysis.design.row_count == 6000
            assert any(
                analysis.source.workers.store_name in names for names in client.run(stores).values()
            )
        assert eventually(
            lambda: (
                not any(
                    analysis.source.workers.store_name in names
                    for names in client.run(stores).values()
                )
            )
        )
