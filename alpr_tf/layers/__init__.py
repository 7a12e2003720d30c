"""Keras layers and losses. Each layer here is serialisable and works alone."""

from alpr_tf.layers.anchors import Anchors, AnchorSampler
from alpr_tf.layers.ctc import BestPathDecoder, CTCLoss
from alpr_tf.layers.fusion import PlateFusion
from alpr_tf.layers.heads import DetectionHead, PlateRPN, RecognitionHead
from alpr_tf.layers.pooling import RoIMaxPooling
from alpr_tf.layers.proposals import Detections, NonMaxSuppression, ProposalMerging, ProposalNMS
from alpr_tf.layers.resample import BoxCrop, RoIWarp

__all__ = [
    "AnchorSampler",
    "Anchors",
    "BestPathDecoder",
    "BoxCrop",
    "CTCLoss",
    "DetectionHead",
    "Detections",
    "NonMaxSuppression",
    "PlateFusion",
    "PlateRPN",
    "ProposalMerging",
    "ProposalNMS",
    "RecognitionHead",
    "RoIMaxPooling",
    "RoIWarp",
]
