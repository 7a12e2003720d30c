"""The zoo for Keras. Importing this module lets `keras.saving.load_model` open its models.

It also holds all that an architecture of your own needs: see `register_model`.
"""

from alpr_tf.core.config import ModelConfig
from alpr_tf.families.base import TrainingDefaults, ZooModel, register_model
from alpr_tf.families.characters.config import ClassifierConfig
from alpr_tf.families.characters.network import Classifier
from alpr_tf.families.joint.config import JointConfig
from alpr_tf.families.joint.network import Joint
from alpr_tf.families.loading import create_model
from alpr_tf.families.plate_model import PlateModel
from alpr_tf.families.spotter.config import SpotterConfig
from alpr_tf.families.spotter.network import Spotter
from alpr_tf.pipelines.feeds import Feed

__all__ = [
    "Classifier",
    "ClassifierConfig",
    "Feed",
    "Joint",
    "JointConfig",
    "ModelConfig",
    "PlateModel",
    "Spotter",
    "SpotterConfig",
    "TrainingDefaults",
    "ZooModel",
    "create_model",
    "register_model",
]
