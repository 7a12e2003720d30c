"""Li, Wang and Shen's network."""

from alpr_tf.core.joint_config import JointConfig
from alpr_tf.models.base import ZooModel


class Joint(ZooModel):
    config_class = JointConfig
