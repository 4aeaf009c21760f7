"""Keep object code on disk: packed in a wheel, or in a cache.

A file's name has a hash of all that its code depends on: the source, the signature, the platform,
the processor's features and bounds checks. So stale or foreign code is never looked for. The file
begins with a hash of that name and of the rest, so a damaged or misplaced one is passed over.
"""

import functools
import hashlib
import os
import platform
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from gridfate._compile import IMPORTED_AT, PACKED
from gridfate._compile.linking import ObjectCode, host_features
from gridfate._compile.signatures import Signature, spelled
from gridfate.errors import InputError

# What packed code may use, where the machine that builds it has them. Nearly every x86 processor
# since 2015 does.
COMMON_FEATURES = frozenset({"avx2", "bmi", "bmi2", "lzcnt", "popcnt"})
CHECKS_BOUNDS = os.environ.get("NUMBA_BOUNDSCHECK", "") not in ("", "0")

_IMPORT = r"^ *from (gridfate\._kernels\S*) import (\([^)]*|.*)"


@functools.cache
def features(*, packed: bool) -> str:
    """The processor's features, for packed code or for code that is compiled now."""
    usable = host_features()
    if packed:
        usable &= COMMON_FEATURES
    elif (chosen := os.environ.get("NUMBA_CPU_FEATURES")) is not None:
        usable = {name for name in usable if f"+{name}" in chosen.split(",")}
    return ",".join(f"+{name}" for name in sorted(usable))


def find(function: Callable[..., Any], signature: Signature) -> Iterator[ObjectCode]:
    """Each whole copy of a kernel's code that fits this machine."""
    for folder in (PACKED, *_caches()):
        name = _name(function, signature, packed=folder is PACKED)
        try:
            seal, _, content = (folder / name).read_bytes().partition(b"\n")
        except OSError:
            continue
        if seal == _seal(name, content):
            result, _, image = content.partition(b"\n")
            yield ObjectCode(result.decode(), image)


def keep(function: Callable[..., Any], signature: Signature, code: ObjectCode) -> None:
    """Write to the first cache that allows it. With none, the next process compiles again."""
    from gridfate._base.files import replacing  # Most processes write nothing.

    name = _name(function, signature, packed=False)
    content = f"{code.result}\n".encode() + code.image
    for folder in _caches():
        with suppress(OSError, InputError):
            folder.mkdir(parents=True, exist_ok=True)
            with replacing(folder / name, overwrite=True) as temporary:
                temporary.write_bytes(_seal(name, content) + b"\n" + content)
            return


def _caches() -> list[Path]:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return [Path(chosen, "gridfate")]
    folders = [Path(__file__).with_name("__pycache__")]
    with suppress(RuntimeError):  # A user may have no home.
        folders.append(Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "gridfate"))
    return folders


def _name(function: Callable[..., Any], signature: Signature, *, packed: bool) -> str:
    source = function.__module__, _fingerprint(function.__module__), spelled(signature)
    machine = sys.platform, platform.machine(), sys.maxsize, features(packed=packed)
    needs = repr((source, machine, CHECKS_BOUNDS))
    return f"{function.__name__}-{hashlib.sha256(needs.encode()).hexdigest()[:20]}.kernel"


def _seal(name: str, content: bytes) -> bytes:
    return hashlib.sha256(name.encode() + content).hexdigest().encode()


@functools.cache
def _fingerprint(module: str) -> str:
    """A hash of a module of kernels, of the kernels that it imports, and of this folder."""
    source = _source(Path(str(sys.modules[module].__file__)))
    hashed = [source, _own_fingerprint()]
    for origin, names in re.findall(_IMPORT, source, re.MULTILINE):
        if hasattr(sys.modules[origin], "__path__"):
            hashed += [_fingerprint(f"{origin}.{name}") for name in re.findall(r"\w+", names)]
        else:
            hashed.append(_fingerprint(origin))
    return hashlib.sha256("".join(hashed).encode()).hexdigest()


@functools.cache
def _own_fingerprint() -> str:
    sources = map(_source, sorted(Path(__file__).parent.glob("*.py")))
    return hashlib.sha256("".join(sources).encode()).hexdigest()


def _source(file: Path) -> str:
    """A file's text. If it changed under this process, which may run the old, none will match."""
    text = file.read_text("utf-8")
    if IMPORTED_AT < file.stat().st_mtime <= time.time():
        return os.urandom(16).hex()
    return text
