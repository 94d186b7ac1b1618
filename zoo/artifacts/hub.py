"""Fetching from the Hugging Face Hub into its cache, and uploading to it. huggingface_hub is imported on first use."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from zoo.errors import ConfigError, DownloadError, RunError

SCHEME = "hf://"

_ADDRESS = re.compile(r"(?P<repository>[\w.-]+/[\w.-]+)(?:@(?P<revision>[\w-][\w./-]*))?", re.ASCII)
_LOG_IN = "Run `hf auth login`, or set HF_TOKEN."


def on_hub(path: object) -> bool:
    """Whether it is an address such as `hf://owner/name`."""
    return isinstance(path, str) and path.startswith(SCHEME)


def parse_address(address: str) -> tuple[str, str | None]:
    """The repository and any revision of `[hf://]owner/name[@revision]`."""
    if not (match := _ADDRESS.fullmatch(address.removeprefix(SCHEME))) or ".." in address:
        raise ConfigError(f"{address} names no repository. Write it as {SCHEME}owner/name, perhaps with @revision.")
    return match["repository"], match["revision"]


def fetch(address: str, files: Sequence[str]) -> Path:
    """The folder in the Hub's cache that has these files, of those that exist. Offline, it is as last fetched."""
    from huggingface_hub import snapshot_download

    repository, revision = parse_address(address)
    with _explained(address):
        return Path(snapshot_download(repository, revision=revision, allow_patterns=list(files)))


def cached_repository(folder: Path) -> str | None:
    """The repository that a folder of the Hub's cache holds. None for any other folder."""
    kind, _, name = folder.parent.parent.name.partition("--")
    return name.replace("--", "/") if (kind, folder.parent.name) == ("models", "snapshots") else None


def upload(repository: str, files: Mapping[str, Path | bytes], public: bool, ours: str) -> str:
    """Commit some files, in the place of an earlier export's, and give the repository's URL.

    A repository whose model lacks the file `ours` is another library's, and is left alone.
    """
    from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, get_token

    if not get_token():
        raise RunError(f"Uploading needs a token of the Hub that may write. {_LOG_IN}")
    api = HfApi()
    with _explained(repository):
        url = api.create_repo(repository, private=not public, exist_ok=True)
        found = api.model_info(repository)  # One that was there keeps its visibility.
        if not (public or found.private):
            raise RunError(f"{repository} is public, so nothing was sent. Give --public, or choose another name.")
        there = {file.rfilename for file in found.siblings or ()}
        if "config.json" in there and ours not in there:
            raise RunError(f"{repository} holds a model of another library, so nothing was sent. Choose another name.")
        stale = [name for name in sorted(there - files.keys()) if ours in there and re.fullmatch(r"\w+\.json", name)]
        changes: list[Any] = [*map(CommitOperationAdd, files, files.values()), *map(CommitOperationDelete, stale)]
        api.create_commit(repository, changes, commit_message="Upload a TableZoo model")
        if public and found.private:
            api.update_repo_settings(repository, private=False)
    return str(url)


@contextmanager
def _explained(name: str) -> Iterator[None]:
    from huggingface_hub import errors

    try:
        yield
    except errors.HFValidationError as error:
        raise ConfigError(f"{name} names no repository: {error}") from error
    except errors.RevisionNotFoundError as error:
        raise DownloadError(f"{name} names no branch, tag or commit of its repository. Check the name.") from error
    except errors.RepositoryNotFoundError as error:
        raise DownloadError(f"{name} is not on the Hub, or is closed to you. Check the name. {_LOG_IN}") from error
    except errors.LocalEntryNotFoundError as error:
        raise DownloadError(
            f"{name} is not whole in the cache, and the Hub cannot be reached. Check the network and HF_HUB_OFFLINE."
        ) from error
    except (OSError, errors.HTTPError) as error:
        refused = isinstance(error, errors.HfHubHTTPError) and error.response.status_code in (401, 403)
        cure = f"The token may not do this. {_LOG_IN}" if refused else "Try again."
        cause = " ".join(str(error).split())[:160]
        raise DownloadError(f"The transfer of {name} failed ({cause}). {cure}") from error
