"""What a preset says about its model, beside its weights."""

from dataclasses import asdict, dataclass
from numbers import Real
from typing import Any, ClassVar, Self

from alpr_tf.core.errors import AlprError


@dataclass(frozen=True)
class ModelConfig:
    """A family's settings, which are saved as JSON. Subclass it as a frozen dataclass.

    A plate model's config has an `alphabet`, and a character classifier's has `classes`.
    """

    architecture: ClassVar[str]
    """The family's name in `config.json`."""
    graphs: ClassVar[tuple[str, ...]] = ()
    """The names of the int8 LiteRT files in its presets."""
    is_classifier: ClassVar[bool] = False
    """Whether it names single characters, where other models find and read plates."""

    @property
    def channels(self) -> int:
        """1 if the model sees grey, and 3 if it sees RGB."""
        return 1

    @property
    def reads_text(self) -> bool:
        """False for a model that only finds plates."""
        return True

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> Self:
        return cls(**{name: _frozen(value) for name, value in values.items()})

    def changed(self, **values: Any) -> Self:
        """A copy with other values. Raises `AlprError` for a wrong name or kind of value."""
        current = asdict(self)
        for name, value in values.items():
            if name not in current:
                raise AlprError(
                    f"{self.architecture} has no setting {name!r}; it has {', '.join(current)}"
                )
            old, new = current[name], _frozen(value)
            if old is not None and new is not None and _kind(old) != _kind(new):
                raise AlprError(f"{name} must be a value such as {old!r}, not {value!r}")
        return self.from_dict(current | values)


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list | tuple) else value


def _kind(value: Any) -> type:
    return Real if isinstance(value, Real) else type(value)
