"""The output folder of `train`, which is always either a whole preset or a run to resume."""

import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from alpr_tf.core.errors import PresetError
from alpr_tf.core.files import atomic
from alpr_tf.core.presets import CONFIG, Preset
from alpr_tf.families.registry import open_preset
from alpr_tf.training.options import Recipe, Settings

_UNFINISHED, _CLAIM = "unfinished", "run.json"


@dataclass(frozen=True)
class Workspace:
    """`settings` tell this run from any other. The config is written last, and ends the run."""

    folder: Path
    settings: Settings

    @property
    def scratch(self) -> Path:
        return self.folder / _UNFINISHED

    @property
    def logs(self) -> Path:
        return self.folder / "logs"

    def finished(self, minutes: float) -> Recipe | None:
        """This run's recipe, if it has ended. Raises `PresetError` if the folder is another's."""
        if (self.folder / CONFIG).exists():
            recipe = open_preset(self.folder).recipe
            if recipe.get("settings") != self.settings or recipe["minutes"] != minutes:
                raise PresetError(
                    f"{self.folder} already holds a model; choose a new folder. "
                    f"To train that model further, start from {self.folder}"
                )
            if self._claimed() == self.settings:
                shutil.rmtree(self.scratch, ignore_errors=True)
            return cast(Recipe, recipe)
        if claimed := self._claimed():
            if other := [name for name in claimed if claimed[name] != self.settings.get(name)]:
                raise PresetError(
                    f"{self.folder} holds an unfinished run with other settings "
                    f"({', '.join(other)}); choose a new folder, or delete that one"
                )
        elif self.folder.exists() and not self._is_empty():
            raise PresetError(f"{self.folder} holds other files; choose a new or empty folder")
        return None

    def _claimed(self) -> Settings | None:
        file = self.scratch / _CLAIM
        try:
            return dict(json.loads(file.read_bytes())) if file.exists() else None
        except (ValueError, TypeError):
            raise PresetError(f"{file} is damaged; choose a new folder") from None

    def _is_empty(self) -> bool:
        """Hidden files don't count, nor does what a kill in `claim` leaves."""
        if not self.folder.is_dir():
            return False
        return all(
            path.name.startswith(".") or (path == self.scratch and not any(path.glob("[!.]*")))
            for path in self.folder.iterdir()
        )

    def claim(self) -> None:
        with atomic(self.scratch / _CLAIM) as draft:
            draft.write_text(json.dumps(self.settings), "utf-8")

    def new_draft(self) -> Path:
        """An empty folder for the trained preset."""
        draft = self.scratch / "preset"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        return draft

    def set_aside(self, preset: Preset) -> None:
        """Keep a trained preset that lost to its start, for the user to look at."""
        shutil.rmtree(self.folder / "rejected", ignore_errors=True)
        os.replace(preset.folder, self.folder / "rejected")

    def publish(self, preset: Preset, **notes: Any) -> None:
        """Copy a preset's files in, and end the run."""
        for file in (preset.weights, *preset.graphs.values()):
            with atomic(self.folder / file.name) as draft:
                shutil.copyfile(file, draft)
        Preset(self.folder, preset.config, **notes).write_config()
        shutil.rmtree(self.scratch)
