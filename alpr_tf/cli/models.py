"""List the shipped models."""

import argparse
import json

from alpr_tf.cli.terminal import table
from alpr_tf.families.registry import import_installed_families, list_models, open_preset


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="one JSON line a model")


def run(args: argparse.Namespace) -> int:
    import_installed_families()
    presets = {name: open_preset(name) for name in list_models()}
    if args.json:
        for name, preset in presets.items():
            row = {"name": name, "description": preset.description, "scores": preset.scores}
            kind = {"architecture": preset.architecture, "trained": preset.is_trained}
            print(json.dumps(row | kind))
        return 0
    rows = [["MODEL", "WHAT", "READ RIGHT (%)"]]
    for name, preset in presets.items():
        shares = {data: s.get("folded", s.get("accuracy")) for data, s in preset.scores.items()}
        scores = ", ".join(
            f"{data} {share:.1f}" for data, share in shares.items() if share is not None
        )
        rows.append([name, preset.description, scores if preset.is_trained else "no weights"])
    print(table(rows))
    return 0
