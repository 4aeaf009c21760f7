"""Write files so that each is whole or absent, and nothing is replaced unasked."""

import errno
import json
import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeAlias

from gridfate.errors import InputError, Parameter, warn

PathName: TypeAlias = str | os.PathLike[str]

# GDAL applies these to the raster whose name they extend: statistics, overviews and a mask.
SIDECARS = (".aux.xml", ".ovr", ".msk", ".msk.ovr")
HAVE_SIDECARS = (".tif", ".tiff", ".nc")


def real_path(path: PathName) -> Path:
    """``Path.resolve``, which before Python 3.13 raises RuntimeError for a loop of links."""
    return Path(os.path.realpath(path))


def check_writable(path: PathName, overwrite: bool, suffixes: Collection[str] = ()) -> Path:
    target = Path(path)
    if suffixes and target.suffix.lower() not in suffixes:
        raise InputError(f"{path}: the name must end in one of {', '.join(suffixes)}")
    if any(part.is_symlink() for part in (real_path(path), *real_path(path).parents)):
        raise InputError(f"{path}: {os.strerror(errno.ELOOP)}")
    if not real_path(path).parent.is_dir():
        raise InputError(f"{path}: the folder {target.parent} does not exist")
    if target.exists():
        if not (target.is_file() or _is_zarr_array(target)):
            raise InputError(f"{path} exists and is not a file, so it is never replaced")
        if not overwrite:
            raise InputError(
                f"{path} exists: pass ", Parameter("overwrite", True), " to replace it"
            )
    try:  # Permissions alone miss a read-only disk.
        probe = _temporary_beside(target)
        probe.touch(exist_ok=False)
        probe.unlink()
    except OSError as error:
        raise InputError(f"{path}: cannot write there: {error.strerror}") from None
    return target


def _is_zarr_array(path: Path) -> bool:
    """Whether it is one Zarr array. Replacing a group would destroy its other members."""
    if path.suffix.lower() != ".zarr":
        return False
    try:
        return bool(json.loads((path / "zarr.json").read_bytes())["node_type"] == "array")
    except (OSError, ValueError, KeyError, TypeError):
        return (path / ".zarray").is_file()


def _temporary_beside(target: Path) -> Path:
    return real_path(target).with_name(f".gridfate-{os.urandom(6).hex()}.part")


def _sidecars(path: PathName) -> list[Path]:
    """GDAL's sidecar files that exist for a path, or for the file that it links to."""
    if Path(path).suffix.lower() not in HAVE_SIDECARS:
        return []
    endings = [*SIDECARS, *map(str.upper, SIDECARS)]
    names = (Path(f"{name}{ending}") for name in (path, real_path(path)) for ending in endings)
    return [name for name in names if name.is_file()]


def lost_with(path: PathName) -> list[Path]:
    """What writing to a path would replace or remove."""
    return [Path(path), *_sidecars(path)] if Path(path).exists() else []


@contextmanager
def replacing(
    path: PathName, *, overwrite: bool = False, suffixes: Collection[str] = ()
) -> Iterator[Path]:
    """Write a file of any kind whole or not at all.

    A file that is replaced passes on its permissions, and takes GDAL's sidecars with it.

    Parameters
    ----------
    path : str or path-like
        The file to write.
    overwrite : bool, default False
        Whether to replace a file that exists, which is otherwise an `InputError`.
    suffixes : collection of str, optional
        The endings that the name may have, in lower case, such as ``".csv"``. By default, any.

    Yields
    ------
    pathlib.Path
        A temporary path, which takes the real name only if the block succeeds.
    """
    target = real_path(check_writable(path, overwrite, suffixes))
    partial = _temporary_beside(target)
    try:
        yield partial
        check_writable(path, overwrite)  # It may have appeared meanwhile.
        outdated = lost_with(path)[1:]
        _put_in_place(partial, target)
        for sidecar in outdated:
            sidecar.unlink(missing_ok=True)
    except OSError as error:
        if error.strerror:
            raise OSError(error.errno, error.strerror, os.fspath(path)) from error
        raise
    finally:
        _remove(partial)
    if strays := _sidecars(path):
        warn(f"{strays[0]} was there before {path}, and GDAL will take it for a part of that")


def _put_in_place(partial: Path, target: Path) -> None:
    if partial.is_file():
        with partial.open("rb+") as stream:
            os.fsync(stream.fileno())
    if target.exists() and target.is_dir() == partial.is_dir():
        old = target.stat()
        with suppress(OSError, AttributeError):  # Only a privileged user may give a file away.
            os.chown(partial, -1, old.st_gid)
            os.chown(partial, old.st_uid, -1)
        with suppress(OSError):  # Some file systems have no permissions.
            shutil.copymode(target, partial)
    if not target.exists() or not (target.is_dir() or partial.is_dir()):
        partial.replace(target)
        return
    aside = target.rename(_temporary_beside(target))  # A folder cannot be replaced in one step.
    try:
        partial.rename(target)
    except BaseException:
        aside.rename(target)
        raise
    _remove(aside)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
