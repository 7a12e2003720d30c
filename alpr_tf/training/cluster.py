"""The devices and workers that train together, and the precision that suits them."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from alpr_tf.core.errors import AlprError
from alpr_tf.training.workers import multi_worker_strategy


class Cluster:
    """Every GPU of this machine, and with `TF_CONFIG` those of the other workers.

    Worker 0 is the chief. It alone keeps time and touches the output folder, so the workers need
    neither equal clocks nor a shared disk.
    """

    def __init__(self) -> None:
        self.strategy = (
            tf.distribute.get_strategy() if tf.distribute.has_strategy() else _strategy()
        )
        self.worker, self.workers = 0, 1
        if isinstance(self.strategy, tf.distribute.MultiWorkerMirroredStrategy):
            resolver = self.strategy.cluster_resolver
            jobs = resolver.cluster_spec().as_dict()
            chiefs = len(jobs.get("chief", ()))
            self.workers = max(1, chiefs + len(jobs.get("worker", ())))
            self.worker = resolver.task_id or 0
            if resolver.task_type == "worker":
                self.worker += chiefs
        self._graphs: dict[tuple[int, ...], Any] = {}

    @property
    def is_chief(self) -> bool:
        return self.worker == 0

    def _from_chief(self, values: tf.Tensor) -> tf.Tensor:
        def first_replica() -> tf.Tensor:
            is_first = tf.distribute.get_replica_context().replica_id_in_sync_group == 0
            return values * tf.cast(is_first, values.dtype)

        return self.strategy.reduce("SUM", self.strategy.run(first_replica), axis=None)

    def share(self, values: Any) -> np.ndarray:
        """The chief's numbers. Every worker must call it, with as many."""
        if self.workers == 1:
            return np.asarray(values)
        numbers = np.asarray(values, np.float64)
        if numbers.shape not in self._graphs:  # A collective takes one shape only.
            self._graphs[numbers.shape] = tf.function(partial(self._from_chief), autograph=False)
        return np.asarray(self._graphs[numbers.shape](tf.constant(numbers)))

    def share_json(self, value: Any) -> Any:
        """The chief's value."""
        if self.workers == 1:
            return value
        encoded = np.frombuffer(json.dumps(value).encode(), np.uint8)
        length = int(self.share([len(encoded)])[0])
        return json.loads(self.share(np.resize(encoded, length)).astype(np.uint8).tobytes())

    def check_equal(self, value: Any) -> None:
        """Raises `AlprError` on a worker whose settings are not the chief's."""
        if self.share_json(value) != value:
            raise AlprError("this worker's data, start or settings differ from those of worker 0")

    def ask_chief(self, work: Callable[[], Any]) -> Any:
        """What `work()` returns on the chief, as JSON carries it. Its error stops every worker."""
        result, fault = None, None
        try:
            result = work() if self.is_chief else None
        except (AlprError, OSError) as error:
            fault = error
        result, message = self.share_json([result, fault and str(fault)])
        if fault or message:
            raise fault or AlprError(f"worker 0: {message}")
        return result

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Explain the loss of a worker."""
        try:
            yield
        except tf.errors.OpError as error:
            if self.workers == 1 or isinstance(error, tf.errors.ResourceExhaustedError):
                raise
            cause = error.message.strip().splitlines()[-1]
            raise ConnectionError(
                f"lost another worker ({cause}); start them all again with the same command"
            ) from None


@cache
def _strategy() -> Any:
    """One for the process, since the collectives of two strategies collide."""
    if os.environ.get("TF_CONFIG"):
        try:
            return multi_worker_strategy()
        except AlprError:
            raise
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise AlprError(f"TF_CONFIG does not describe a cluster: {error}") from None
    if len(tf.config.get_visible_devices("GPU")) < 2:
        return tf.distribute.get_strategy()
    return tf.distribute.MirroredStrategy()


def has_gpu() -> bool:
    return bool(tf.config.get_visible_devices("GPU"))


def best_precision(cpu_bfloat16: bool) -> str:
    """bfloat16 on a GPU from Ampere on, and float16 from Volta on.

    With `cpu_bfloat16`, also bfloat16 on a CPU that has instructions for it.
    """
    if gpus := tf.config.get_visible_devices("GPU"):
        details = map(tf.config.experimental.get_device_details, gpus)
        oldest = min(device.get("compute_capability", (0,))[0] for device in details)
        return "bfloat16" if oldest >= 8 else "float16" if oldest == 7 else "float32"
    cpu = Path("/proc/cpuinfo")
    is_able = cpu_bfloat16 and cpu.exists() and b"avx512_bf16" in cpu.read_bytes()
    return "bfloat16" if is_able else "float32"
