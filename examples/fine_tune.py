"""Fit the default model to your own plates: python examples/fine_tune.py my-plates mine [ÄÖÜ]

The last argument lists any characters that the model does not know yet. `alpr-tf train` does all
of this in one command; this is the way to bring your own callbacks and schedule.
"""

import sys

import keras

import alpr_tf
from alpr_tf.core.alphabet import DEFAULT_CHARACTERS

data, out, *new = sys.argv[1:]
model = alpr_tf.create_model("spotter", alphabet=DEFAULT_CHARACTERS + "".join(new))
train, val = (alpr_tf.load_dataset(data, model, split=s) for s in ("train", "validation"))
stop = keras.callbacks.EarlyStopping(
    "val_text_loss", mode="min", patience=3, restore_best_weights=True
)
model.fit(train, validation_data=val, epochs=30, callbacks=[stop], shuffle=False)
alpr_tf.save_preset(model, out, data=data)
print(f"Read with it: alpr-tf read PHOTO --model {out}")
