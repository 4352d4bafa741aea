"""The streams to each daemon, which all connections with the same settings share."""

import atexit
import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

from inkwell import _native


@dataclass(frozen=True)
class Tls:
    """PEM files. Without `ca_file` the system's authorities are trusted."""

    ca_file: str | os.PathLike[str] | None = None
    certificate_file: str | os.PathLike[str] | None = None
    key_file: str | os.PathLike[str] | None = None


class Options(TypedDict, total=False):
    """The keywords of `connect`; docs/guides/python.md describes them."""

    token: str
    tls: Tls | None
    timeout: float | None
    wait_for_daemon: bool
    busy_poll: bool
    autocommit: bool
    isolation_level: str | None
    detect_types: int


_channels: dict[tuple[object, ...], _native.Channel] = {}
reached: set[_native.Channel] = set()


def channel_to(address: str, options: Options) -> _native.Channel:
    if unknown := options.keys() - Options.__optional_keys__:
        raise TypeError(f"connect() got an unexpected keyword argument {min(unknown)!r}")
    if ":" not in address:
        raise ValueError(f"the address is 'unix:PATH' or 'HOST:PORT', and not {address!r}")
    if address.startswith("unix:") and not address.startswith("unix:/"):
        address = _anchored(address)
    timeout, token, tls = options.get("timeout", 30), options.get("token", ""), options.get("tls")
    waits, polls = options.get("wait_for_daemon", True), options.get("busy_poll", True)
    key = (address, timeout, token, tls, waits, polls)
    if key not in _channels:
        files = [tls.ca_file, tls.certificate_file, tls.key_file] if tls else []
        pems = [Path(file).read_text() if file else "" for file in files]
        limit = math.inf if timeout is None else timeout
        _channels.setdefault(
            key, _native.Channel(address, limit, token, pems or None, waits, polls)
        )
    return _channels[key]


def _anchored(address: str) -> str:
    """The same socket must be found after a chdir, unless its whole path is too long for one."""
    path = os.path.abspath(address.removeprefix("unix:"))
    return f"unix:{path}" if len(os.fsencode(path)) < 100 else address


@atexit.register
def disconnect() -> None:
    """Closes every stream of this process. Calls in flight fail, and so do old connections."""
    reached.clear()
    while _channels:
        _channels.popitem()[1].close()
