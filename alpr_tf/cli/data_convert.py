"""Write sets of any format as one set in the native format."""

import argparse

from alpr_tf.cli.data_common import DATA_HELP, add_out_arguments, check_out, tell
from alpr_tf.cli.terminal import complain


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", nargs="+", metavar="DATA", help=DATA_HELP)
    add_out_arguments(parser)
    parser.add_argument(
        "--copy", action="store_true", help="copy the photos too, so that DIR can be moved alone"
    )


def run(args: argparse.Namespace) -> int:
    from alpr_tf.data.checks import check_samples
    from alpr_tf.data.copying import copy_photos
    from alpr_tf.data.formats.recognise import read_sets
    from alpr_tf.data.labels import LABEL_FILE, write_labels
    from alpr_tf.data.samples import raise_faults

    check_out(args, LABEL_FILE)
    found = read_sets(args.data)
    raise_faults(found.problems)
    check_out(args, LABEL_FILE, inputs={s.origin.rpartition(":")[0] for s in found.samples})
    checked = check_samples(found.samples)
    for problem in checked.problems:
        complain(str(problem))
    samples = [s for s, size in zip(found.samples, checked.sizes, strict=True) if size.any()]
    if samples:
        write_labels(copy_photos(samples, args.out / "images") if args.copy else samples, args.out)
    left = len(found.samples) - len(samples)
    note = f", and left out {left} that can't be read" * bool(left)
    tell(f"Wrote {len(samples)} photos to {args.out / LABEL_FILE}{note}")
    return int(any(problem.is_fault for problem in checked.problems))
