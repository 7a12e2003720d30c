"""Inspect, convert, render or draft labelled sets."""

import argparse

from alpr_tf.cli import data_convert, data_inspect, data_label, data_synth

_ACTIONS = {
    "inspect": data_inspect,
    "convert": data_convert,
    "synth": data_synth,
    "label": data_label,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    for name, module in _ACTIONS.items():
        action = actions.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(action)
        action.set_defaults(action=module.run)


def run(args: argparse.Namespace) -> int:
    return int(args.action(args))
