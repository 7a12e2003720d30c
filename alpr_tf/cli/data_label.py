"""Draft labels with a model, marked as model-labelled, least confident first."""

import argparse

from alpr_tf.cli.data_common import add_out_arguments, check_out, tell
from alpr_tf.cli.inputs import inputs_of
from alpr_tf.cli.reader_options import add_pattern_argument, add_reader_arguments, open_reader
from alpr_tf.cli.terminal import complain, progress
from alpr_tf.io.images import SUFFIXES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PHOTO|FOLDER")
    add_out_arguments(parser)
    add_pattern_argument(parser)
    add_reader_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from alpr_tf.data.labels import LABEL_FILE, write_labels
    from alpr_tf.inference.drafts import draft, sureness

    check_out(args, LABEL_FILE)
    inputs, failed = inputs_of(args.paths, SUFFIXES)
    paths, drafts = [*dict.fromkeys(item.path for item in inputs)], []
    for result in progress(open_reader(args).read_many(paths), len(paths)):
        if result.error:
            complain(f"{result.source}: {result.error}")
            failed = True
        else:
            if result.pages:
                complain(
                    f"{result.source}: only the first of {len(result.pages)} pages is labelled"
                )
            drafts.append(draft(result.first_page))
    if drafts:
        write_labels(sorted(drafts, key=sureness), args.out)
        empty = sum(not sample.plates for sample in drafts)
        tell(
            f"Wrote {len(drafts)} model-labelled photos to {args.out / LABEL_FILE}, {empty} "
            "of them without a plate. Correct them from the top before training."
        )
    return int(failed)
