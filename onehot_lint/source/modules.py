"""Find the project's own modules on disk. Installed packages are never looked at."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Sequence

LIBRARIES = frozenset(
    {"jax", "keras", "numpy", "pandas", "sklearn", "tensorflow", "tf_keras", "torch", "xgboost", "lightgbm"}
)
"""A script or folder that merely has such a name is not what an import of it means."""
PACKAGE_FILE = "__init__.py"
CODE_SUFFIXES = (".py", ".ipynb")


def is_package(module: str) -> bool:
    return module.endswith(os.sep + PACKAGE_FILE) or not module.endswith(CODE_SUFFIXES)


def place(module: str) -> tuple[str, str]:
    """The folder in which a module or a package lies, and its name there."""
    folder, name = os.path.split(module)
    return os.path.split(folder) if name == PACKAGE_FILE else (folder, name.removesuffix(".py").removesuffix(".ipynb"))


class ModuleFinder:
    def __init__(self, top_of: Callable[[str], str], unsaved: Iterable[str] = ()) -> None:
        """`top_of` gives a folder's repository. `unsaved` are files that count as there, on disk or not."""
        self._top_of = top_of
        self.targets: dict[str, str] = {}
        self.listings: dict[str, frozenset[str]] = {}
        self._found: dict[tuple[str, Sequence[str]], dict[str, list[str]]] = {}
        self._children: dict[tuple[str, str], str | None] = {}
        for path in unsaved:
            folder, name = os.path.split(path)
            while name and name not in self.listing(folder):
                self.listings[folder] |= {name}
                folder, name = os.path.split(folder)

    def listing(self, folder: str) -> frozenset[str]:
        names = self.listings.get(folder)
        if names is None:
            try:
                names = frozenset(os.listdir(folder))
            except (OSError, ValueError):
                names = frozenset()
            self.listings[folder] = names
        return names

    def has(self, path: str) -> bool:
        return os.path.basename(path) in self.listing(os.path.dirname(path))

    def followed(self, path: str) -> str:
        """A link within the repository stands for what it leads to, so that a module has one name."""
        if path not in self.targets:
            self.targets[path] = path
            if os.path.islink(path):
                top = self._top_of(os.path.dirname(path))
                real, real_top = os.path.realpath(path), os.path.join(os.path.realpath(top), "")
                if real.startswith(real_top) and os.path.splitext(real)[1] == os.path.splitext(path)[1]:
                    self.targets[path] = os.path.join(top, real.removeprefix(real_top))
        return self.targets[path]

    def child(self, folder: str, name: str) -> str | None:
        """A module's file, or the folder of a package that has no `__init__.py`."""
        names = self.listing(folder)
        package = self.followed(os.path.join(folder, name)) if name in names else None
        if package and PACKAGE_FILE in self.listing(package):
            return os.path.join(package, PACKAGE_FILE)
        if f"{name}.py" in names:
            return self.followed(os.path.join(folder, f"{name}.py"))
        return package if package and self.listing(package) else None

    @staticmethod
    def is_never_local(dotted: str) -> bool:
        return dotted.partition(".")[0] in LIBRARIES

    def chain(self, importer: str, dotted: str, homes: Sequence[str]) -> list[str]:
        """The modules that `import dotted` runs, outermost first. Empty if it is not ours.

        Leading dots make it relative. Otherwise it is looked for in each of `homes` in turn.
        """
        return self.chains(importer, (dotted,), homes)[dotted]

    def chains(self, importer: str, imports: Iterable[str], homes: Sequence[str]) -> dict[str, list[str]]:
        folder, chains = os.path.dirname(importer), {}
        known = self._found.setdefault((folder, homes), {})
        for dotted in imports:
            found = known.get(dotted)
            if found is None:
                found = known[dotted] = [] if self.is_never_local(dotted) else self._search(folder, dotted, homes)
            is_itself = found and found[0] == importer and dotted[0] != "." and not is_package(importer)
            chains[dotted] = [] if is_itself else found
        return chains

    def submodule(self, module: str, name: str) -> str | None:
        if not is_package(module):
            return None
        if (module, name) not in self._children:
            self._children[module, name] = self.child(module.removesuffix(os.sep + PACKAGE_FILE), name)
        return self._children[module, name]

    def package(self, folder: str) -> str:
        return os.path.join(folder, PACKAGE_FILE) if PACKAGE_FILE in self.listing(folder) else folder

    def _search(self, folder: str, dotted: str, homes: Sequence[str]) -> list[str]:
        name = dotted.lstrip(".")
        parts = name.split(".") if name else []
        if name != dotted:
            for _ in range(len(dotted) - len(name) - 1):
                folder = os.path.dirname(folder)
            return self._descend(folder, parts) if parts else [self.package(folder)]
        if not parts:
            return []
        if parts[0] in sys.stdlib_module_names:
            names = self.listing(folder)
            homes = [folder] if PACKAGE_FILE not in names and f"{parts[0]}.py" in names else []
        script = f"{parts[0]}.py"
        without_code: list[str] = []
        for home in homes:
            names = self.listing(home)
            if (parts[0] in names or script in names) and (found := self._descend(home, parts)):
                # A folder of saved weights named `models` gives way to a module further along the path.
                if found[-1].endswith(".py") or any(name.endswith(".py") for name in self.listing(found[-1])):
                    return found
                without_code = without_code or found
        return without_code

    def _descend(self, folder: str, parts: list[str]) -> list[str]:
        found: list[str] = []
        for part in parts:
            module = self.submodule(found[-1], part) if found else self.child(folder, part)
            if module is None:
                return []
            found.append(module)
        return found
