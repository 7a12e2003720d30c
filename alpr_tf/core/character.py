"""What classifying a picture of one character gives."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Character:
    """One picture's class, or its `error`. `source` is its path, or else its position."""

    source: str | int
    label: str | None = None
    confidence: float = 0.0
    error: str | None = None

    def to_dict(self) -> dict[str, Any]:
        if self.error:
            return {"source": self.source, "error": self.error}
        return {"source": self.source, "label": self.label, "confidence": round(self.confidence, 4)}
