"""A cluster that the command did not start: its keys and its versions."""

import dask.config
import pytest
from distributed import LocalCluster, Security
from distributed.versions import get_versions

from logit_engine.distributed import joining
from logit_engine.distributed.connection import connected
from logit_engine.support.notices import Refusal

KEYS = Security.temporary()
NO_KEYS = dict.fromkeys(f"distributed.comm.tls.{key}" for key in ("ca-file", "client.cert"))


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(
        n_workers=1,
        processes=False,
        protocol="tls://",
        host="127.0.0.1",
        security=KEYS,
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as started:
        yield started


def settings(keys, folder):
    (folder / "cert.pem").write_text(keys.tls_client_cert)
    (folder / "key.pem").write_text(keys.tls_client_key)
    files = {"ca-file": "cert.pem", "client.cert": "cert.pem", "client.key": "key.pem"}
    return {f"distributed.comm.tls.{key}": str(folder / name) for key, name in files.items()}


def load_keys(about):
    return KEYS


def negated(address, config):
    with dask.config.set(config), connected(address) as workers:
        return list(workers.run("negating", lambda number: -number, [1, 2]))


def test_the_keys_come_from_dasks_settings(cluster, tmp_path):
    loader = {"distributed.client.security-loader": f"{__name__}.load_keys"}
    for config in (settings(KEYS, tmp_path), NO_KEYS | loader):
        assert negated(cluster.scheduler_address, config) == [-1, -2]


@pytest.mark.parametrize(
    ("scheme", "config", "words"),
    [
        ("tls", NO_KEYS, "needs keys"),
        ("tls", {"distributed.comm.tls.client.key": "absent.pem"}, "cannot be used"),
        ("tls", None, "whether it takes the keys"),
        ("tcp", {}, "whether it needs tls://"),
        ("tcp", {"distributed.comm.require-encryption": True}, "require encryption"),
    ],
)
def test_keys_that_do_not_fit(cluster, tmp_path, monkeypatch, scheme, config, words):
    monkeypatch.setattr(joining, "CONNECT_SECONDS", 0.5)
    keys = settings(Security.temporary() if config is None else KEYS, tmp_path)
    with pytest.raises(Refusal, match=words):
        negated(cluster.scheduler_address.replace("tls", scheme), keys | (config or {}))


def test_a_worker_or_a_web_server_is_no_scheduler(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(joining, "CONNECT_SECONDS", 0.5)
    web = f"tcp://127.0.0.1:{cluster.scheduler.http_server.port}"
    for address in (cluster.workers[0].address, web):
        with pytest.raises(Refusal, match="No Dask scheduler answers"):
            negated(address, settings(KEYS, tmp_path))


@pytest.mark.parametrize(("package", "name"), [("distributed", "Dask"), ("python", "Python")])
@pytest.mark.parametrize("who", ["scheduler", "worker"])
def test_another_version_is_named(cluster, tmp_path, monkeypatch, who, package, name):
    def versions(packages=None):
        return {"packages": get_versions()["packages"] | {package: "2.7.0"}}

    server = cluster.scheduler if who == "scheduler" else cluster.workers[0]
    monkeypatch.setitem(server.handlers, "versions", versions)
    with pytest.raises(Refusal, match=rf"The {who} at tls.* has {name} 2\.7\.0, and this command"):
        negated(cluster.scheduler_address, settings(KEYS, tmp_path))


def test_a_scheduler_that_lacks_our_code(cluster, tmp_path, monkeypatch):
    def lacking(*arguments):
        raise ModuleNotFoundError("No module named 'logit_engine'")

    monkeypatch.setattr("distributed.scheduler.deserialize", lacking)
    with pytest.raises(Refusal, match="cannot read the work"):
        negated(cluster.scheduler_address, settings(KEYS, tmp_path))
