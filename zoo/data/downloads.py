"""Fetching a benchmark's archive from its publisher, and unpacking it."""

import os
import tempfile
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from zoo.errors import DataError, DownloadError
from zoo.files import atomic
from zoo.progress import display

MAX_UNPACKED_BYTES = 20 * 2**30
TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class Archive:
    """A publisher's zip file. No digest is published for it, so `layout` lists the paths that it must hold."""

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
        if not archive.exists():
            self._download(archive)
        self._unpack(archive, folder)

    def _missing(self, folder: Path) -> str:
        return ", ".join(path for path in self.layout if not (folder / path).exists())

    def _download(self, archive: Path) -> None:
        by_hand = f"Download {self.url} in a browser and save it as {archive}."
        if os.environ.get("ZOO_OFFLINE", "0") not in ("", "0"):
            raise DownloadError(f"{self.filename} is not on disk, and ZOO_OFFLINE forbids fetching it. {by_hand}")
        import gdown

        try:
            with atomic(archive) as draft, display.get().task(f"Downloading {self.filename}", None) as task:
                gdown.download(
                    self.url,
                    str(draft),
                    quiet=True,
                    use_cookies=False,
                    timeout=TIMEOUT_SECONDS,
                    progress=lambda done, total: task.update(done, total=total),
                )
                if not zipfile.is_zipfile(draft):
                    raise zipfile.BadZipFile("the server did not send a whole zip file")
        except (OSError, zipfile.BadZipFile, gdown.exceptions.DownloadError) as error:
            reason = " ".join(str(error).split())[:120]
            raise DownloadError(f"{self.filename} could not be downloaded ({reason}). {by_hand}") from error

    def _unpack(self, archive: Path, folder: Path) -> None:
        cure = f"Replace it with the file at {self.url}."
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix=f".{folder.name}.") as scratch:
            try:
                _extract(archive, Path(scratch) / "all")
            except (zipfile.BadZipFile, zlib.error, EOFError) as error:
                raise DataError(f"{archive} cannot be unpacked: {error}. {cure}") from error
            top = Path(scratch) / "all"
            root = next((path for path in (top, *sorted(top.glob("*"))) if not self._missing(path)), None)
            if root is None:
                raise DataError(f"{archive} does not hold {', '.join(self.layout)}. {cure}")
            root.replace(folder)


def _extract(archive: Path, target: Path) -> None:
    """zipfile writes links as plain files, so nothing that passes these checks can land outside the target."""
    with zipfile.ZipFile(archive) as opened:
        members = opened.infolist()
        size = sum(member.file_size for member in members)
        if size > MAX_UNPACKED_BYTES:
            raise zipfile.BadZipFile(f"it unpacks to more than {MAX_UNPACKED_BYTES // 2**30} GB")
        for member in members:
            path = PureWindowsPath(member.filename)  # Reads both kinds of slash.
            if path.anchor or ".." in path.parts:
                raise zipfile.BadZipFile(f"{member.filename!r} points outside its folder")
        with display.get().task(f"Unpacking {archive.name}", size) as task:
            done = 0
            for member in members:
                opened.extract(member, target)
                task.update(done := done + member.file_size)
