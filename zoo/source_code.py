"""Digests of Python source, by which a cache or a study notices that code has changed. They need no git."""

import ast
import hashlib
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib import metadata, util
from pathlib import Path

_OWN = __name__.partition(".")[0]
_distributions = cache(metadata.packages_distributions)


def own_digest() -> str:
    """Of TableZoo's source, as it is on disk now."""
    return _digest(_files(_OWN))


def plugin_digest(classes: Iterable[type]) -> str:
    """Of the packages that define some classes, and of all that those import. TableZoo's own classes add nothing.

    A package that is only imported counts by its version if it is installed, and otherwise by its source.
    """
    defining = {cls.__module__.partition(".")[0] for cls in classes}
    pending, seen, parts = set(defining), {_OWN, *sys.stdlib_module_names}, {}
    while pending := pending - seen:
        seen.add(name := pending.pop())
        if name not in defining and (versions := _installed(name)):
            parts[name] = versions
        elif files := _files(name):
            parts[name] = _digest(files)
            pending |= {imported for path in files.values() for imported in _imports(path)}
    return hashlib.sha256(ascii(sorted(parts.items())).encode()).hexdigest()


@cache
def running_digest(*classes: type) -> str:
    """Of TableZoo and some plugins. It is read once, since a process keeps the code that it has imported."""
    return running_digest() + plugin_digest(classes) if classes else own_digest()


def _places(name: str) -> list[Path]:
    """A top-level package's folders, or a module's file. A notebook has neither."""
    if module := sys.modules.get(name):
        folders, file = getattr(module, "__path__", None), getattr(module, "__file__", None)
    elif spec := util.find_spec(name):
        folders, file = spec.submodule_search_locations, spec.origin
    else:
        return []
    return [Path(place) for place in folders or [file] if place]


def _files(name: str) -> dict[str, Path]:
    """Source files, by names that are the same wherever the package lies."""
    found = ((place, path) for place in _places(name) for path in (place, *place.rglob("*.py")))
    return {path.relative_to(place).as_posix(): path for place, path in found if path.is_file()}


def _installed(name: str) -> str | None:
    """The versions that provide a package. One that is installed as editable lies elsewhere, and has none."""
    libraries = {Path(sysconfig.get_path(kind)).name for kind in ("purelib", "platlib")} | {"dist-packages"}
    if any(place.parent.name in libraries for place in _places(name)):
        return " ".join(sorted(map(metadata.version, _distributions().get(name, ()))))
    return None


def _imports(path: Path) -> Iterator[str]:
    """The top-level names, also of imports within functions."""
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module.partition(".")[0]


def _digest(files: dict[str, Path]) -> str:
    digests = [(name, hashlib.sha256(path.read_bytes()).hexdigest()) for name, path in sorted(files.items())]
    return hashlib.sha256(ascii(digests).encode()).hexdigest()
