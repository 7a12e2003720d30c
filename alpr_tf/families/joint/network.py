"""Li, Wang and Shen's network, which finds and reads plates in one pass, and its two baselines."""

from functools import partial
from typing import Any

import keras
import numpy as np
from keras import ops

from alpr_tf.core.alphabet import BLANK, Alphabet
from alpr_tf.core.presets import ModelName
from alpr_tf.families.base import register_model
from alpr_tf.families.graph import PhotoGraph, compiled
from alpr_tf.families.joint.backbones import (
    CRNN_SIZE,
    build_backbone,
    build_crnn,
    freeze_early_layers,
    load_imagenet,
)
from alpr_tf.families.joint.config import STRIDE, JointConfig
from alpr_tf.families.joint.feed import JointFeed
from alpr_tf.families.joint.optimizer import PaperAdam
from alpr_tf.families.joint.scales import read_at_scales
from alpr_tf.families.plate_model import PlateModel
from alpr_tf.layers.anchors import (
    NEGATIVE,
    POSITIVE,
    Anchors,
    AnchorSampler,
    decode_offsets,
    encode_offsets,
    pick,
)
from alpr_tf.layers.ctc import CTCLoss, is_read_right
from alpr_tf.layers.heads import DetectionHead, PlateRPN, RecognitionHead
from alpr_tf.layers.losses import softened, weighted_mean
from alpr_tf.layers.pooling import RoIMaxPooling
from alpr_tf.layers.proposals import Detections, ProposalMerging, ProposalNMS
from alpr_tf.layers.resample import BoxCrop, PadToMultiple, Regroup

_COARSEST_STRIDE = 16


@register_model
class Joint(PlateModel):
    """Finds and reads plates in photos `(B, H, W, channels)` with values 0 to 255, unscaled.

    Its outputs are padded to K = `max_plates`: `score (B, K)`, `box (B, K, 4)` in pixels and, but
    for a detector, CTC logits `text (B, K, T, C)`. `read_photo` adds the paper's test protocol.

    `fit` takes the batches of `load_dataset`. Their inputs are a dict that holds the plates' boxes
    beside the photos, because anchor sampling and proposal merging need them.
    """

    config_class = JointConfig
    feed_class = JointFeed

    def __init__(self, config: JointConfig | None = None, **options: Any) -> None:
        config = config or JointConfig()
        parts = _Parts(config)
        photos = keras.Input((None, None, config.channels), name="photos")
        features = parts.backbone(PadToMultiple(_COARSEST_STRIDE, name="pad")(photos))
        nms = ProposalNMS(config.proposals, config.proposal_iou, name="proposals")
        proposals, proposed = nms(*parts.rpn(features), parts.anchors(features))
        regions, pooled_boxes = parts.pool(features, proposals)
        keep = config.max_plates, config.merge_iou, config.score_threshold, config.reading_margin
        box, score, view = Detections(*keep, config.voting, name="detections")(
            *parts.detection(regions), pooled_boxes, proposed
        )
        outputs = {"score": score, "box": box}
        if config.recognition == "joint":
            outputs["text"] = parts.recognition(parts.pool(features, view)[0])
        elif config.recognition == "crnn":
            crops = Regroup(config.max_plates, name="regroup")(parts.crnn(parts.crop(photos, view)))
            outputs["text"] = parts.recognition(crops)
        super().__init__(config, photos, outputs, **options)
        freeze_early_layers(parts.backbone)
        self.parts = parts
        self.sampler = AnchorSampler(
            config.anchor_samples, config.positive_iou, config.negative_iou
        )
        self.merging, self.ctc = ProposalMerging(config.jitter), CTCLoss()
        names = ["rpn_loss", "plate_loss", "box_loss"]
        if config.reads_text:
            names += ["text_loss", "plate_accuracy"]
        self.trackers = {name: keras.metrics.Mean(name=name) for name in names}

    @property
    def class_layer(self) -> Any:
        return self.parts.recognition.layers[-1] if self.config.reads_text else None

    def load_backbone(self, source: ModelName | None) -> None:
        if self.config.backbone == "vgg16":
            load_imagenet(self.parts.backbone, source)

    def compile_default(self, pretrained: bool) -> None:
        if self.config.backbone == "vgg16":
            self.compile(PaperAdam())
        else:
            super().compile_default(pretrained)

    def call(self, inputs: Any, training: bool | None = None, mask: Any = None) -> Any:
        if not isinstance(inputs, dict):
            return super().call(inputs, training=training)
        parts, boxes, hard = self.parts, inputs["boxes"], self.config.hard_negatives
        features = parts.backbone(ops.cast(inputs["photos"], "float32"), training=training)
        (logits, offsets), anchors = parts.rpn(features), parts.anchors(features)
        scores = ops.sigmoid(logits[..., 1] - logits[..., 0]) if hard else None
        index, labels, plates = self.sampler(anchors, boxes, inputs["targets"], scores)
        logits, offsets, anchors = (
            pick(logits, index),
            pick(offsets, index),
            ops.take(anchors, index, 0),
        )
        out = {"rpn": (logits, offsets, labels, encode_offsets(pick(boxes, plates), anchors))}

        scores = pick(scores, index) if hard else None
        rois, labels = self.merging(decode_offsets(offsets, anchors), labels, plates, boxes, scores)
        regions, rois = parts.pool(features, rois)
        logits, offsets = parts.detection(regions, training=training)
        places = boxes.shape[1]  # The plates' regions come first.
        out["head"] = logits, offsets, labels, encode_offsets(ops.tile(boxes, (1, 4, 1)), rois)
        if self.config.recognition == "crnn":  # A separate model, which learns from true boxes.
            crops = parts.crnn(
                parts.crop(inputs["photos"], inputs["crop_boxes"]), training=training
            )
            regions = ops.reshape(crops, (-1, places, *crops.shape[1:]))
        if self.config.reads_text:
            out["text"] = parts.recognition(regions[:, :places], training=training)
        return out

    def compute_loss(
        self,
        x: Any = None,
        y: Any = None,
        y_pred: Any = None,
        sample_weight: Any = None,
        training: bool = True,
    ) -> Any:
        units = np.array(self.config.offset_units, np.float32)
        losses = {"rpn_loss": sum(_detection_losses(y_pred["rpn"], units))}  # Equation 1.
        plate, box = _detection_losses(y_pred["head"], units)  # Equation 3.
        losses.update(plate_loss=plate, box_loss=box)
        if "text" in y_pred:
            loss, counts = self.ctc(y["text"], y_pred["text"])  # Equation 4.
            losses["text_loss"] = weighted_mean(softened(loss, self.config.text_knee), counts)
            right = ops.cast(is_read_right(y["text"], y_pred["text"]), "float32")
            written = ops.cast(y["text"][..., 0] != BLANK, "float32")
            self.trackers["plate_accuracy"].update_state(
                ops.reshape(right, (-1,)), ops.reshape(written, (-1,))
            )
        for name, loss in losses.items():
            self.trackers[name].update_state(loss)
        return self.per_replica(sum(losses.values()))

    def read_photo(self, pixels: Any) -> dict[str, Any]:
        """The plates of one photo `(H, W, channels)` of any size, at each of the test scales.

        Returns `score (K,)`, `box (K, 4)` in the photo's pixels and `text (K, T, C)`, all padded.
        """
        return read_at_scales(partial(self.__call__, training=False), pixels, self.config)

    def photo_graph(self, xla: bool = False) -> PhotoGraph:
        """XLA gets the backbone alone, since what follows has no fixed shapes."""
        if xla:
            self.parts.backbone.call = compiled(self.parts.backbone.call, xla)
        return super().photo_graph()


class _Parts:
    """The layers that reading and training share."""

    def __init__(self, config: JointConfig) -> None:
        self.backbone = build_backbone(config)
        shapes = config.anchor_heights, config.anchor_ratios, config.anchor_unit
        self.anchors = Anchors(*shapes, STRIDE, name="anchors")
        count = len(config.anchor_heights) * len(config.anchor_ratios)
        self.rpn = PlateRPN(count, config.rpn_filters, name="rpn")
        self.pool = RoIMaxPooling(config.bins, STRIDE, name="roi_pooling")
        self.detection = DetectionHead(config.dense_units, config.dropout, name="detection")
        self.recognition = RecognitionHead(
            Alphabet(config.alphabet).classes,
            config.recognition_filters,
            config.lstm_units,
            normalise=config.backbone != "vgg16",
            name="recognition",
        )
        if config.recognition == "crnn":
            self.crop, self.crnn = BoxCrop(CRNN_SIZE, name="crop"), build_crnn(config)


def _detection_losses(samples: tuple[Any, ...], units: Any) -> tuple[Any, Any]:
    """The log loss over the samples, and smooth L1 over the positive ones."""
    logits, offsets, labels, wanted = samples
    positive = labels == POSITIVE
    odds = logits[..., 1] - logits[..., 0]
    log_loss = ops.softplus(ops.where(positive, -odds, odds))
    error = ops.abs(offsets - wanted) / units
    smooth = ops.sum(ops.where(error < 1, error**2 / 2, error - 0.5), axis=-1)
    used = ops.logical_or(positive, labels == NEGATIVE)
    return weighted_mean(log_loss, used), weighted_mean(smooth, positive)
