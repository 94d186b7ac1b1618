"""Names for classes. Ours have short names, which saved files use; other packages' go by class path."""

import ast
import importlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from zoo.errors import ConfigError

T = TypeVar("T")


@dataclass(frozen=True)
class Registry:
    """Short names for the class paths of one kind of part. Nothing is imported until it is asked for."""

    kind: str
    paths: Mapping[str, str]

    def find(self, name: str, base: type[T]) -> type[T]:
        """The class with this short name or class path, which must extend `base`."""
        module, _, attribute = self.paths.get(name, name).rpartition(".")
        if not module:
            raise ConfigError(f"There is no {self.kind} named {name!r}. Choose from: {', '.join(self.paths)}.")
        try:
            found = getattr(importlib.import_module(module), attribute)
        except (ImportError, AttributeError, TypeError) as error:
            raise ConfigError(f"The {self.kind} {name!r} cannot be imported: {error}.") from error
        if not (isinstance(found, type) and issubclass(found, base)):
            raise ConfigError(f"The {self.kind} {name!r} must be a subclass of {base.__name__}.")
        return found

    def name_of(self, cls: type) -> str:
        """The short name of one of our classes, or else the class path."""
        path = f"{cls.__module__}.{cls.__qualname__}"
        return next((name for name, known in self.paths.items() if known == path), path)


def lazy_exports(package: str, source: str) -> Callable[[str], Any]:
    """A package's `__getattr__`. Each `import name as name` under `TYPE_CHECKING` is in `__all__`, and runs on use."""
    imports = (node for node in ast.walk(ast.parse(Path(source).read_bytes())) if isinstance(node, ast.ImportFrom))
    modules = {alias.name: str(node.module) for node in imports for alias in node.names if alias.asname}

    def find(name: str) -> Any:
        if name == "__all__":
            return sorted(modules)
        if name not in modules:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(importlib.import_module(modules[name]), name)

    return find
