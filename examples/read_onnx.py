"""Use an ONNX export without alpr_tf: python examples/read_onnx.py spotter.onnx car.jpg"""

import json
import sys

import numpy as np
import onnxruntime
from PIL import Image, ImageOps

model, photo = sys.argv[1:]
session = onnxruntime.InferenceSession(model)
about = session.get_modelmeta().custom_metadata_map
pixels = np.asarray(ImageOps.exif_transpose(Image.open(photo)).convert("RGB"))

if about["architecture"] == "classifier":
    probabilities = session.run(["probabilities"], {"pixels": pixels[None]})[0][0]
    print(json.loads(about["classes"])[probabilities.argmax()], f"{probabilities.max():.2f}")
else:
    plates = session.run(["classes", "confidence", "box"], {"pixels": pixels})
    for classes, confidence, box in zip(*plates, strict=True):
        text = "".join(about["alphabet"][c - 1] for c in classes if c)
        print(text, f"{confidence:.2f}", *box.round().astype(int))
