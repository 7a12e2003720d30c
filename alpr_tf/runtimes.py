"""The two ways to run a preset's networks: int8 LiteRT, and Keras."""

import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from alpr_tf.core.errors import AlprError, PresetError

Outputs = dict[str, np.ndarray]
RUNTIMES = ("litert", "keras")


def check_runtime(runtime: str) -> None:
    if runtime not in RUNTIMES:
        raise AlprError(f"the runtime must be one of {', '.join(RUNTIMES)}, not {runtime!r}")


class Network(Protocol):
    """Grey uint8 images `(H, W)` to each one's named outputs. Threads may share it."""

    def __call__(self, images: Sequence[np.ndarray]) -> list[Outputs]: ...


class _Interpreter:
    """One LiteRT interpreter, for one thread at a time."""

    def __init__(self, graph: bytes) -> None:
        self._lite = Interpreter(model_content=graph, num_threads=1)
        signature = self._lite.get_signature_runner()
        self._outputs = {name: d["index"] for name, d in signature.get_output_details().items()}
        del signature  # LiteRT refuses to run while anything else refers to it.
        details = self._lite.get_input_details()[0]
        self._input, self._shape = details["index"], tuple(details["shape"])
        self._lite.allocate_tensors()

    def run(self, batch: np.ndarray) -> Outputs:
        if batch.shape != self._shape:
            self._lite.resize_tensor_input(self._input, batch.shape)
            self._lite.allocate_tensors()
            self._shape = batch.shape
        self._lite.set_tensor(self._input, batch)
        self._lite.invoke()
        return {name: self._lite.get_tensor(index) for name, index in self._outputs.items()}


class LiteNetwork:
    """An int8 graph, with as many interpreters as threads have used it at once."""

    def __init__(self, file: Path) -> None:
        try:
            self._graph = file.read_bytes()
            self._idle = [_Interpreter(self._graph)]
        except (OSError, ValueError, RuntimeError) as error:
            raise PresetError(f"{file}: can't load the graph ({error})") from None

    def __call__(self, images: Sequence[np.ndarray]) -> list[Outputs]:
        outputs = self.run(image[None, ..., None] for image in images)
        return [{name: values[0] for name, values in one.items()} for one in outputs]

    def run(self, batches: Iterable[np.ndarray]) -> list[Outputs]:
        """The outputs of each batch `(N, H, W, 1)`. A change of shape costs a new allocation."""
        try:
            interpreter = self._idle.pop()
        except IndexError:
            interpreter = _Interpreter(self._graph)
        outputs = [interpreter.run(batch) for batch in batches]
        self._idle.append(interpreter)
        return outputs


class KerasNetwork:
    """A float network, in batches of few sizes, since XLA compiles each shape anew."""

    BATCH = 16
    _FEW = 2  # Up to this many images run one by one.

    def __init__(self, network: Any) -> None:
        self._network, self._lock = network, threading.Lock()

    def __call__(self, images: Sequence[np.ndarray]) -> list[Outputs]:
        by_shape = defaultdict(list)
        for i, image in enumerate(images):
            by_shape[image.shape].append(i)
        outputs: dict[int, Outputs] = {}
        for shape, members in by_shape.items():
            size = self.BATCH if len(members) > self._FEW else 1
            for start in range(0, len(members), size):
                chunk = members[start : start + size]
                batch = np.zeros((size, *shape, 1), np.uint8)
                batch[: len(chunk), ..., 0] = [images[i] for i in chunk]
                with self._lock:
                    stacked = self._network.predict_on_batch(batch)
                for row, i in enumerate(chunk):
                    outputs[i] = {name: values[row] for name, values in stacked.items()}
        return [outputs[i] for i in range(len(images))]
