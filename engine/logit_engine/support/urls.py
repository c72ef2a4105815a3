"""A database's URL, parted from its password where it comes in. Imports nothing heavy.

All that lies behind the ways in has a `Url`, whose text holds no password. However it is shown,
stored or pickled, there is none to give away. What cannot be parted for sure is refused unquoted.
"""

import os
import re
from collections.abc import Callable
from pathlib import PurePath
from typing import Self, TypeVar
from urllib.parse import unquote

from logit_engine.support.notices import Refusal

Source = TypeVar("Source")

_SCHEME = re.compile(r"(?i)\s*[\"']?(?:[a-z][\w+.:-]+:[/\\]+|postgres\w*[:/]/)")
_OURS = re.compile(r"(?i)\s*postgres(?:ql)?(?:\+\w+)?://?")
_SETTING = (  # those of libpq
    r"(?:host|hostaddr|port|dbname|user|passfile|service|options|connect_timeout|client_encoding|"
    r"(?:fallback_)?application_name|channel_binding|require(?:_auth|peer)|target_session_attrs|"
    r"load_balance_hosts|tcp_user_timeout|krbsrvname|(?:ssl|gss|keepalives)\w*|password)="
)
_SETTINGS_BEGIN = re.compile(rf"(?i)\?(?={_SETTING})")
_NEXT_SETTING = re.compile(rf"(?i)&(?={_SETTING})")
_NAMED_SECRET = re.compile(r"(?is)(?<![a-z])(?:ssl)?(?:pass(?:word|wd)?|pwd)\s*=(.*)")
_HOST = r"(?:[\w.%-]*|\[[\w:.%]+\])(?::\d{1,5})?"
_PARTS = re.compile(
    rf"(?s)(?:(?P<user>[^:/?=]*)(?::(?P<password>.*))?@)?"
    rf"(?P<place>{_HOST}(?:,{_HOST})*(?:/[^?@:;&=]*)?)"
)
# A port or a host with a database behind it, which would be taken for part of a password.
_AMBIGUOUS = re.compile(r"(?s)\d+[/?].*|.*@.*[/?].*")
_MALFORMED = (
    "The URL is not of the form postgresql://USER@HOST:PORT/DATABASE?SETTING=VALUE. It is not "
    "shown, as it may hold a password. Put that in PGPASSWORD or ~/.pgpass, or percent-encode it."
)
_FOREIGN = (
    "Only URLs that begin with postgresql:// are read, and this one is not shown, as it may hold "
    "a password. Give an SQLite file, like any other file, by its path."
)


class Url(str):
    """Only `secrets()` has the passwords, as keywords for the driver. A copy has none."""

    __slots__ = ("secrets",)
    secrets: Callable[[], dict[str, str]]

    def __str__(self) -> Self:
        return self

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        return str, (self[:],)


def without_password(source: Source) -> "Source | Url":
    """A `Url` if the source is meant for one. Paths and frames stay as they are."""
    if isinstance(source, Url) or not isinstance(source, str | os.PathLike):
        return source
    text = os.fsdecode(source)
    if ours := _OURS.match(text):
        return _parted(text[ours.end() :].rstrip())
    is_signing_in = re.match(r"(?s)[a-zA-Z_][\w.-]+:.*@", text)
    if (_SCHEME.match(text) or is_signing_in or secret_spans(text)) and not os.path.lexists(text):
        raise Refusal(_FOREIGN)
    return source


def word_without_password(word: str) -> list[str]:
    """For any word of a command, before a parser can quote it. `--test=URL` becomes two."""
    flag, value = word.split("=", 1) if re.match(r"--?[\w-]+=", word) else ("", word)
    may_sign_in = "@" in value or _NAMED_SECRET.search(value)
    if _OURS.match(value) or (_SCHEME.match(value) and may_sign_in):
        return [*filter(None, [flag]), without_password(value)]
    return [word]


def secret_spans(text: str) -> list[tuple[int, int]]:
    """Where a password is or may be, in a URL that need not be whole yet."""
    scheme = _SCHEME.match(text)
    if not (
        scheme
        or re.match(r"(?i)\s*(?:host|hostaddr|dbname|user|port|password)=(?:\S*\s|[^/]*$)", text)
    ):
        return []
    named = _NAMED_SECRET.search(text)
    spans = [named.span(1)] if named else []
    if scheme and (colon := text.find(":", scheme.end()) + 1):
        if (at := text.rfind("@")) >= colon:
            spans.append((colon, at if "/" in text[at:] else len(text)))  # a later @ may come
        elif not re.match(r"\d{1,5}[/?,]", text[colon:]):
            spans.append((colon, len(text)))
    return spans


def is_url(source: object) -> bool:
    return isinstance(source, str) and bool(_OURS.match(source))


def name_of_source(source: str) -> str:
    """A file's name without its folder, or a database's without its server."""
    if not is_url(source):
        return PurePath(source).name
    return PurePath(source.partition("?")[0]).name.rpartition("@")[2].removesuffix(":")


def _parted(text: str) -> Url:
    head, *tail = _SETTINGS_BEGIN.split(text, maxsplit=1)
    parts = _PARTS.fullmatch(head)
    if not parts or _AMBIGUOUS.fullmatch(parts["password"] or ""):
        raise Refusal(_MALFORMED)
    secrets, kept = {"password": parts["password"]}, []
    for setting in _NEXT_SETTING.split(tail[0]) if tail else ():
        key, _, value = setting.partition("=")
        if key.lower().endswith("password"):
            secrets[key.lower()] = value
        elif "&" in value or _NAMED_SECRET.search(unquote(value)) or re.search(":.*@", setting):
            raise Refusal(_MALFORMED)
        else:
            kept.append(setting)
    secrets = {key: unquote(value) for key, value in secrets.items() if value}
    if re.search("[\0\ud800-\udfff]", unquote(text)) or ":" in unquote(parts["user"] or ""):
        raise Refusal(_MALFORMED)
    user, settings = f"{parts['user']}@" if parts["user"] else "", "&".join(kept)
    url = Url(f"postgresql://{user}{parts['place']}{'?' * bool(kept)}{settings}")
    url.secrets = lambda: secrets
    return url
