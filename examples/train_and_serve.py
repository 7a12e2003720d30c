"""From your photos to a request: python examples/train_and_serve.py my-plates out car.jpg"""

import argparse
from pathlib import Path

import keras
import tensorflow as tf

import alpr_tf

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", help="a labelled set")
parser.add_argument("out", type=Path, help="gets best.keras, and spotter/ for TF Serving")
parser.add_argument("photo", type=Path, help="one to ask the export about")
parser.add_argument("--epochs", type=int, default=30)
args = parser.parse_args()

model = alpr_tf.create_model("spotter", pretrained=True)
train, val = (alpr_tf.load_dataset(args.data, model, split=s) for s in ("train", "validation"))
best = args.out / "best.keras"
callbacks = [
    keras.callbacks.EarlyStopping("val_plate_accuracy", mode="max", patience=3),
    keras.callbacks.ModelCheckpoint(best, "val_plate_accuracy", mode="max", save_best_only=True),
]
model.fit(train, validation_data=val, epochs=args.epochs, callbacks=callbacks, verbose=2)
version = alpr_tf.export(best, args.out / "spotter", format="savedmodel")

# What follows needs no alpr_tf. With TF Serving, export/rest_client.py makes the same request.
served = tf.saved_model.load(version)
answer = served.signatures["serving_default"](image_bytes=tf.constant([args.photo.read_bytes()]))
for i in range(answer["count"][0]):
    print(answer["text"][0, i].numpy().decode(), f"{answer['confidence'][0, i]:.2f}")
