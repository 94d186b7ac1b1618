"""Fetching a benchmark's file or archive from its publisher, and unpacking it."""

import bz2
import os
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from filelock import FileLock

from zoo.errors import DataError, DownloadError
from zoo.files import PARTIAL
from zoo.progress import display

MAX_UNPACKED_BYTES = 20 * 2**30

_BROKEN = (OSError, EOFError, ValueError, zipfile.BadZipFile, zlib.error, tarfile.TarError)


def download(url: str, target: Path, check: Callable[[Path], object], checksummed: bool = False) -> None:
    """Fetch a file unless it is there. It is kept only if `check` does not raise ValueError or DataError on it.

    `checksummed` says that the check would notice any wrong byte.
    """
    if target.exists():
        return
    by_hand = f"Download {url} in a browser and save it as {target}."
    if os.environ.get("ZOO_OFFLINE", "0") not in ("", "0"):
        raise DownloadError(f"{target.name} is not on disk, and ZOO_OFFLINE forbids fetching it. {by_hand}")
    from zoo.data.core.transfers import Transfer

    transfer = Transfer(url, target, checksummed)
    try:
        with _alone(target), display.get().task(f"Downloading {target.name}", None) as task:
            try:
                if not target.exists():
                    transfer.complete(check, task)
                    transfer.part.replace(target)
            finally:
                if not transfer.kept:
                    transfer.discard()
    except (*_BROKEN, DataError) as error:
        reason = " ".join(str(error).split())[:120]
        again = f" Or run the command again, to go on from byte {transfer.kept:,}." if transfer.kept else ""
        raise DownloadError(f"{target.name} could not be downloaded ({reason}). {by_hand}{again}") from error


@contextmanager
def _alone(target: Path) -> Iterator[None]:
    """Of several processes that want a file, one fetches it and the others wait."""
    target.parent.mkdir(parents=True, exist_ok=True)
    lock = target.with_name(f".{target.name}.lock")
    try:
        with FileLock(lock):
            yield
    finally:
        with suppress(OSError):
            if not target.with_name(f".{target.name}{PARTIAL}").exists():
                lock.unlink()


@dataclass(frozen=True)
class Archive:
    """A publisher's .zip or .tar.bz2. No digest is published for it, so `layout` lists the paths that it must hold."""

    filename: str
    url: str
    layout: tuple[str, ...]

    def provide(self, folder: Path) -> None:
        """Make `folder` hold the layout: as it is, from an archive put beside it, or by download."""
        if folder.is_dir() and any(folder.iterdir()):
            if missing := self._missing(folder):
                raise DataError(f"{folder} lacks {missing}. Complete the folder, or move it away to have it fetched.")
            return
        archive = folder.parent / self.filename
        download(self.url, archive, _check_zip if archive.suffix == ".zip" else _check_bz2, checksummed=True)
        self._unpack(archive, folder)

    def _missing(self, folder: Path) -> str:
        return ", ".join(path for path in self.layout if not (folder / path).exists())

    def _unpack(self, archive: Path, folder: Path) -> None:
        cure = f"Replace it with the file at {self.url}."
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix=f".{folder.name}.") as scratch:
            try:
                (_extract_zip if archive.suffix == ".zip" else _extract_tar)(archive, Path(scratch) / "all")
            except _BROKEN as error:
                raise DataError(f"{archive} cannot be unpacked: {error}. {cure}") from error
            top = Path(scratch) / "all"
            root = next((path for path in (top, *sorted(top.glob("*"))) if not self._missing(path)), None)
            if root is None:
                raise DataError(f"{archive} does not hold {', '.join(self.layout)}. {cure}")
            root.replace(folder)


def _check_zip(archive: Path) -> None:
    if not zipfile.is_zipfile(archive):
        raise ValueError("the server did not send a whole zip file")
    with zipfile.ZipFile(archive) as opened:
        _check_size(sum(member.file_size for member in opened.infolist()))
        if damaged := opened.testzip():
            raise ValueError(f"{damaged!r} in it is damaged")


def _check_bz2(archive: Path) -> None:
    """The format has no index, so only reading it through shows that it is whole."""
    with bz2.open(archive) as opened:
        _check_size(opened.seek(MAX_UNPACKED_BYTES + 1))


def _check_size(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise ValueError(f"it unpacks to more than {MAX_UNPACKED_BYTES // 2**30} GB")


def _check_name(name: str) -> None:
    path = PureWindowsPath(name)  # Reads both kinds of slash.
    if path.anchor or ".." in path.parts:
        raise ValueError(f"{name!r} points outside its folder")


def _extract_zip(archive: Path, target: Path) -> None:
    """zipfile writes links as plain files, so nothing that passes these checks can land outside the target."""
    with zipfile.ZipFile(archive) as opened:
        members = opened.infolist()
        _check_size(size := sum(member.file_size for member in members))
        for member in members:
            _check_name(member.filename)
        with display.get().task(f"Unpacking {archive.name}", size) as task:
            done = 0
            for member in members:
                opened.extract(member, target)
                task.update(done := done + member.file_size)


def _extract_tar(archive: Path, target: Path) -> None:
    """Only contents are copied: tarfile would also set owners and modes, and its filters need Python 3.11.4."""
    with tarfile.open(archive, "r:bz2") as opened, display.get().task(f"Unpacking {archive.name}", None) as task:
        done = 0
        for member in opened:
            _check_name(member.name)
            _check_size(done := done + member.size)
            if member.isfile() and (content := opened.extractfile(member)):
                (target / member.name).parent.mkdir(parents=True, exist_ok=True)
                with (target / member.name).open("wb") as file:
                    shutil.copyfileobj(content, file)
            elif not member.isdir():
                raise ValueError(f"{member.name!r} is a link or a device")
            task.update(done)
