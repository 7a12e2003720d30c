"""Fit the default model to your own plates: python examples/fine_tune.py my-plates mine [БГД]

The last argument lists any characters that the model does not know yet. `alpr-tf train` does all
of this in one command; this is the way to bring your own callbacks and schedule.
"""

import sys

import keras

import alpr_tf

data, out, *new = sys.argv[1:]
known = alpr_tf.PlateReader("spotter").config.alphabet
alphabet = "".join(dict.fromkeys(known + "".join(new)))
model = alpr_tf.create_model("spotter", alphabet=alphabet)
train, val = (alpr_tf.load_dataset(data, model, split=s) for s in ("train", "validation"))
stop = keras.callbacks.EarlyStopping(
    "val_text_loss", mode="min", patience=3, restore_best_weights=True
)
model.fit(train, validation_data=val, epochs=30, callbacks=[stop], shuffle=False)
alpr_tf.save_preset(model, out, data=data)
print(f"Read with it: alpr-tf read PHOTO --model {out}")
