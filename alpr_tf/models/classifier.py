"""How and Sahari's character classifiers."""

from alpr_tf.core.classifier_config import ClassifierConfig
from alpr_tf.models.base import ZooModel


class Classifier(ZooModel):
    config_class = ClassifierConfig
