"""Fit the first paper's slim model to your photos, then read one: train_joint.py DATA PHOTO"""

import sys

import keras

import alpr_tf

data, photo = sys.argv[1:]
model = alpr_tf.create_model("joint_small", pretrained=True)
train, val = (alpr_tf.load_dataset(data, model, split=s) for s in ("train", "validation"))
callbacks = [
    keras.callbacks.EarlyStopping("val_loss", patience=2, restore_best_weights=True),
    keras.callbacks.CSVLogger("joint-log.csv"),
]
model.fit(train, validation_data=val, epochs=5, callbacks=callbacks)
alpr_tf.save_preset(model, "my-joint")

for plate in alpr_tf.PlateReader("my-joint").read(photo):
    print(plate.text, plate.confidence, plate.box)
