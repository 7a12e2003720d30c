"""Saying what to install when this package imports something that the install lacks."""

import sys

_FULL = "the full install: `pip install .`"
_INSTALLS = {
    "huggingface_hub": _FULL,
    "keras": _FULL,
    "matplotlib": _FULL,
    "safetensors": _FULL,
    "tensorflow": _FULL,
    "apache_beam": "an extra: `pip install '.[beam]'`",
    "tensorflow_datasets": "an extra: `pip install '.[tfds]'`",
}


class NotInstalledError(ModuleNotFoundError):
    """An optional package is missing, and the message says in one line how to get it."""

    def __init__(self, name: str) -> None:
        super().__init__(name, name=name)

    def __str__(self) -> str:
        install = _INSTALLS[str(self.name)]
        return f"this needs {self.name}, which comes with {install} in your clone of alpr-tf"


class _MissingPackageFinder:
    """Python asks it last, so only about modules that no other finder has."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        # Other packages' imports, and their checks for what is installed, stay as they are.
        if name in _INSTALLS and _importing_package() == "alpr_tf":
            raise NotInstalledError(name)


def _importing_package() -> str:
    """The package whose `import` statement Python is running."""
    frame = sys._getframe(2)
    while frame.f_back and frame.f_code.co_filename.startswith("<frozen importlib._bootstrap"):
        frame = frame.f_back
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def explain_missing_packages() -> None:
    """From now on, any module of ours raises `NotInstalledError` for a missing optional package."""
    sys.meta_path.append(_MissingPackageFinder())
