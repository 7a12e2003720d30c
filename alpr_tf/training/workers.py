"""Joining the workers that `TF_CONFIG` lists."""

from typing import Any

import tensorflow as tf

from alpr_tf.training.listening import listening_only_on


def multi_worker_strategy() -> Any:
    """A `MultiWorkerMirroredStrategy` that answers only at this worker's address in `TF_CONFIG`.

    It waits for the other workers. Call it once, before any other TensorFlow operation:

    >>> with multi_worker_strategy().scope():
    ...     model = alpr_tf.create_model("spotter")
    """
    resolver = tf.distribute.cluster_resolver.TFConfigClusterResolver()
    jobs = resolver.cluster_spec()
    if not jobs:  # No server starts.
        return tf.distribute.MultiWorkerMirroredStrategy(resolver)
    own = jobs.task_address(resolver.task_type, resolver.task_id)
    everyone = [task for job in jobs.jobs for task in jobs.job_tasks(job)]
    with listening_only_on(own, everyone):
        return tf.distribute.MultiWorkerMirroredStrategy(resolver)
