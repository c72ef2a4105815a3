"""Joins a scheduler with Dask's own TLS settings, or tells why that cannot be done."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import dask.config
from distributed import Client, Security, rpc
from distributed.comm.addressing import parse_address
from distributed.utils import import_term
from distributed.versions import get_versions

from logit_engine.distributed.local_cluster import LOOPBACK
from logit_engine.support.notices import Refusal

CONNECT_SECONDS = 5
_SETTINGS = "Dask's distributed.comm.tls settings"


def joined(address: str) -> Any:
    security, keys = _keys_for(address)
    try:
        # Asked first, since a client of another version fails in any way, and then cannot close.
        with ThreadPoolExecutor(1) as thread:  # The caller's may have an event loop already.
            versions = thread.submit(asyncio.run, _versions_at(address, keys)).result()
        check_versions(f"The scheduler at {address}", versions)
        return Client(  # type: ignore[no-untyped-call]
            address,
            timeout=CONNECT_SECONDS,
            security=security,
            set_as_default=False,
            # Elsewhere only the scheduler may be within reach.
            direct_to_workers=f"{LOOPBACK}:" in address,
        )
    except OSError:
        tls = (
            f"whether it takes the keys in {_SETTINGS}"
            if _is_tls(address)
            else "whether it needs tls://"
        )
        raise Refusal(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, "
            f"check the address and {tls}, or use --cluster local."
        ) from None


def check_versions(who: str, found: Any) -> None:
    """Work travels as pickles, which no other release of Dask or Python can be trusted to read."""
    for package, name in {"distributed": "Dask", "python": "Python"}.items():
        own, theirs = (str(each["packages"].get(package)) for each in (get_versions(), found))
        if own.split(".")[:2] != theirs.split(".")[:2]:
            theirs, own = (".".join(each.split(".")[:3]) for each in (theirs, own))
            raise Refusal(
                f"{who} has {name} {theirs}, and this command has {own}. Install the same on both."
            )


def _is_tls(address: str) -> bool:
    return parse_address(address)[0] == "tls"  # Dask has a setting for the default


def _keys_for(address: str) -> tuple[Any, dict[str, Any]]:
    """As a Client would find them, and as the arguments of a connection."""
    try:
        loader = dask.config.get("distributed.client.security-loader")
        security = (loader and import_term(loader)({"address": address})) or Security()  # type: ignore[no-untyped-call]
        keys = security.get_connection_args("client")
    except (OSError, ValueError, ImportError) as why:
        raise Refusal(
            f"{_SETTINGS} cannot be used ({why}). Check each file that they name."
        ) from None
    if _is_tls(address) and not keys["ssl_context"]:
        raise Refusal(
            f"{address} needs keys. Give ca-file, client.cert and client.key in {_SETTINGS}."
        )
    if keys["require_encryption"] and not _is_tls(address):
        raise Refusal(
            f"Dask's settings require encryption, which {address} lacks. Give tls://HOST:PORT."
        )
    return security, keys


async def _versions_at(address: str, keys: dict[str, Any]) -> Any:
    async with rpc(address, connection_args=keys, timeout=CONNECT_SECONDS) as scheduler:  # type: ignore[no-untyped-call]
        async with asyncio.timeout(2 * CONNECT_SECONDS):
            if (await scheduler.identity())["type"] in ("Worker", "Nanny"):
                raise ConnectionError
            return await scheduler.versions()
