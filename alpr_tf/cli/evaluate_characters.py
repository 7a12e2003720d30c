"""`evaluate` for a character classifier, on a folder with one sub-folder a class."""

import argparse
import json
from collections import Counter

from alpr_tf.cli.classify import open_classifier
from alpr_tf.cli.terminal import complain, table
from alpr_tf.data.class_folders import read_class_folders
from alpr_tf.evaluation.characters import CharacterScores, evaluate_characters


def run(args: argparse.Namespace) -> int:
    classifier, samples = open_classifier(args), read_class_folders(args.data)
    scores = evaluate_characters(classifier, samples)
    for failure in scores.failures:
        complain(f"{failure.source}: {failure.error}")
    if unknown := scores.classes[len(classifier.classes) :]:
        complain(f"{args.model} has no class {', '.join(unknown)}; those pictures count as wrong")
    print(json.dumps(scores.to_dict(), ensure_ascii=False) if args.json else table(_rows(scores)))
    if args.report:
        from alpr_tf.evaluation.report import write_character_report

        write_character_report(args.report, f"{args.model} on {args.data}", _rows(scores), scores)
    return int(bool(scores.failures))


def _rows(scores: CharacterScores) -> list[list[str]]:
    wrong = Counter((true, answer.label) for true, answer in scores.mistakes).most_common()
    rows = [["class", "images", "accuracy", "taken for"]]
    for name, row in scores.per_class.items():
        others = ", ".join(f"{said} ({count})" for (true, said), count in wrong if true == name)
        rows.append([name, str(row["images"]), f"{row['accuracy']:.1f}", others])
    return [*rows, ["all", str(len(scores.answers)), f"{scores.accuracy:.1f}", ""]]
