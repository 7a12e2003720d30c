"""Fit the default model to your own plates: python examples/fine_tune.py my-plates mine"""

import sys

import keras

import alpr_tf

data, out = sys.argv[1:]
model = alpr_tf.create_model("spotter", pretrained=True)
train, val = (alpr_tf.load_dataset(data, model, split=s) for s in ("train", "validation"))
stop = keras.callbacks.EarlyStopping(
    "val_plate_accuracy", mode="max", patience=3, restore_best_weights=True
)
model.fit(train, validation_data=val, epochs=30, callbacks=[stop])
alpr_tf.save_preset(model, out, data=data)
print(f"Read with it: alpr-tf read PHOTO --model {out}")
