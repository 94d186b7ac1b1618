"""Fetching from the Hugging Face Hub into its cache, and uploading to it. huggingface_hub is imported on first use."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from zoo.errors import ConfigError, DownloadError, RunError

SCHEME = "hf://"
CARD = "README.md"

_ADDRESS = re.compile(r"(?P<repository>[\w.-]+/[\w.-]+)(?:@(?P<revision>[\w-][\w./-]*))?", re.ASCII)
_CONFIG = "config.json"
_OF_ANY_REPOSITORY = frozenset((".gitattributes", CARD, "LICENSE"))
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


def upload(repository: str, files: Mapping[str, Path | bytes], card: str, public: bool, ours: str) -> str:
    """Commit some files and their card, in the place of an earlier export's, and give the repository's URL.

    A repository with files, but without the file `ours`, holds something else and is left alone.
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
        if ours not in there and there - _OF_ANY_REPOSITORY:
            raise RunError(f"{repository} holds files of another library, so nothing was sent. Choose another name.")
        earlier = fetch(f"{repository}@{found.sha}", [CARD, _CONFIG]) if there & {CARD, _CONFIG} else None
        stale = sorted(there & _listed_files(earlier / _CONFIG) - files.keys()) if earlier and _CONFIG in there else []
        if earlier and CARD in there:
            card = _with_licence(card, earlier / CARD)
        files = {**files, CARD: card.encode()}
        changes: list[Any] = [*map(CommitOperationAdd, files, files.values()), *map(CommitOperationDelete, stale)]
        api.create_commit(repository, changes, commit_message="Upload a TableZoo model")
        if public and found.private:
            api.update_repo_settings(repository, private=False)
    return str(url)


def _listed_files(config: Path) -> set[str]:
    """Those of an export that the next one may lack. Any other file is the owner's."""
    return {"result.json", *(f"{name}.json" for name in json.loads(config.read_bytes()).get("vocabularies", ()))}


def _with_licence(card: str, earlier: Path) -> str:
    """The owner states a licence by editing the card."""
    from huggingface_hub import ModelCard

    stated, new = ModelCard(earlier.read_text(encoding="utf-8"), ignore_metadata_errors=True), ModelCard(card)
    for key, value in stated.data.to_dict().items():
        if key.startswith("license"):
            new.data[key] = value
    return str(new)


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
