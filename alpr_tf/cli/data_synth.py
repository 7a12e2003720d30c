"""Render labelled plates of the world's layouts, or of your own patterns, alphabet and fonts."""

import argparse

from alpr_tf.cli.data_common import add_out_arguments, check_out, tell
from alpr_tf.cli.terminal import progress
from alpr_tf.core.errors import AlprError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_out_arguments(parser)
    parser.add_argument("--count", type=int, default=1000, metavar="N", help="photos (%(default)s)")
    for name, metavar, text in (
        ("layout", "NAME", "a country or region, such as japan"),
        ("pattern", "P", "L letter, D digit, A either, [XYZ] one of those, / second row"),
        ("font", "PATH", "a font file or a folder of them"),
    ):
        parser.add_argument(
            f"--{name}",
            action="append",
            default=[],
            metavar=metavar,
            help=f"{text}; may be repeated",
        )
    parser.add_argument(
        "--colours",
        "--colors",
        action="append",
        default=[],
        metavar="INK/BACKGROUND",
        help="such as black/yellow or '#fff/#039'; may be repeated",
    )
    parser.add_argument("--alphabet", default="", metavar="CHARACTERS", help="what L, D and A mean")
    parser.add_argument(
        "--kind",
        choices=("whole", "cut", "hidden", "lettering"),
        default="whole",
        help="whole plates (the default); cut or hidden ones, without texts; or signs, no plates",
    )
    parser.add_argument("--scenes", action="store_true", help="whole photos in place of crops")
    parser.add_argument(
        "--seed", type=int, default=0, metavar="N", help="another set (%(default)s)"
    )


def run(args: argparse.Namespace) -> int:
    from alpr_tf.data.labels import LABEL_FILE, Sample, write_labels
    from alpr_tf.io.images import save_image
    from alpr_tf.synth.custom import CustomRenderer
    from alpr_tf.synth.photos import render_photos
    from alpr_tf.synth.plates import PlateRenderer

    if args.count < 1:
        raise AlprError(f"--count must be at least 1, not {args.count}")
    check_out(args, LABEL_FILE, "images")
    patterns = [pattern for given in args.pattern for pattern in given.split(",")]
    layouts = [name for given in args.layout for name in given.split(",")]
    is_own_style = patterns or args.alphabet or args.colours
    if layouts and is_own_style:
        raise AlprError("--layout brings its own patterns, alphabet and colours")
    if layouts or not (is_own_style or args.font):
        renderer = PlateRenderer.of_layouts(layouts, args.font)
    else:
        renderer = CustomRenderer(patterns, args.alphabet, args.colours, args.font)
    photos = render_photos(renderer, args.count, seed=args.seed, scenes=args.scenes, kind=args.kind)
    (args.out / LABEL_FILE).unlink(missing_ok=True)  # Old labels must not outlive their photos.
    samples = []
    for index, (pixels, label) in enumerate(progress(photos, args.count)):
        save_image(pixels, file := args.out / "images" / f"{index:06}.jpg")
        samples.append(Sample(file, () if args.kind == "lettering" else (label,)))
    write_labels(samples, args.out)
    tell(f"Wrote {len(samples)} photos to {args.out / LABEL_FILE}")
    return 0
