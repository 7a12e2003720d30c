"""Fit a character classifier to your own class folders.

python examples/train_classifier.py my-characters mine
"""

import sys

import alpr_tf
from alpr_tf.data.class_folders import class_of, read_class_folders, split_classes
from alpr_tf.evaluation.characters import evaluate_characters
from alpr_tf.training.characters.stopping import ErrorRateStopping

data, out = sys.argv[1:]
samples = read_class_folders(data)
classes = sorted({*map(class_of, samples), "background"})

model = alpr_tf.create_model("cnn6", pretrained=True, classes=classes)
train, val = (alpr_tf.load_dataset(data, model, split=s) for s in ("train", "validation"))
model.fit(train, validation_data=val, epochs=50, callbacks=[ErrorRateStopping(patience=5)])

classifier = alpr_tf.CharacterClassifier(alpr_tf.save_preset(model, out, data=data))
scores = evaluate_characters(classifier, split_classes(samples)[1])
print(f"{scores.accuracy:.1f}% of {len(scores.answers)} validation pictures are right")
print(f"Classify with it: alpr-tf classify IMAGE --model {out}")
