"""The two ways to run a preset's networks: int8 LiteRT, and Keras."""

import threading
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from alpr_tf.core.errors import PresetError

Outputs = dict[str, np.ndarray]
RUNTIMES = ("litert", "keras")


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
        self._input, self._shape = details["index"], tuple(details["shape"][1:3])
        self._lite.allocate_tensors()

    def run(self, image: np.ndarray) -> Outputs:
        if image.shape != self._shape:
            self._lite.resize_tensor_input(self._input, (1, *image.shape, 1))
            self._lite.allocate_tensors()
            self._shape = image.shape
        self._lite.set_tensor(self._input, image[None, ..., None])
        self._lite.invoke()
        return {name: self._lite.get_tensor(index)[0] for name, index in self._outputs.items()}


class LiteNetwork:
    """An int8 graph, with as many interpreters as threads have used it at once."""

    def __init__(self, file: Path) -> None:
        try:
            self._graph = file.read_bytes()
            self._idle = [_Interpreter(self._graph)]
        except (OSError, ValueError, RuntimeError) as error:
            raise PresetError(f"{file}: can't load the graph ({error})") from None

    def __call__(self, images: Sequence[np.ndarray]) -> list[Outputs]:
        try:
            interpreter = self._idle.pop()
        except IndexError:
            interpreter = _Interpreter(self._graph)
        outputs = [interpreter.run(image) for image in images]
        self._idle.append(interpreter)
        return outputs


class KerasNetwork:
    """A float network, in batches of few sizes, since XLA compiles each shape anew."""

    _BATCHES = (1, 16)

    def __init__(self, network: Any) -> None:
        self._network, self._lock = network, threading.Lock()

    def __call__(self, images: Sequence[np.ndarray]) -> list[Outputs]:
        by_shape = defaultdict(list)
        for i, image in enumerate(images):
            by_shape[image.shape].append(i)
        outputs: dict[int, Outputs] = {}
        for shape, members in by_shape.items():
            size = self._BATCHES[len(members) > 2]
            for start in range(0, len(members), size):
                chunk = members[start : start + size]
                batch = np.zeros((size, *shape, 1), np.uint8)
                batch[: len(chunk), ..., 0] = [images[i] for i in chunk]
                with self._lock:
                    stacked = self._network.predict_on_batch(batch)
                for row, i in enumerate(chunk):
                    outputs[i] = {name: values[row] for name, values in stacked.items()}
        return [outputs[i] for i in range(len(images))]
