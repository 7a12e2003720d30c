"""Reproduce How and Sahari's Table II. Run it again to resume after the last finished model."""

import argparse
import sys
from contextlib import redirect_stdout
from pathlib import Path

from characters_paper import PaperRecipe
from characters_table import reproduce

from alpr_tf.core.errors import AlprError
from alpr_tf.data.chars74k import paper_split
from alpr_tf.data.class_folders import read_class_folders
from alpr_tf.families.characters.batches import load_pictures
from alpr_tf.families.characters.config import CLASSIFIERS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chars74k", type=Path, help="the data's paper folder, or Chars74K's own")
    parser.add_argument("--cifar", type=Path, help="CIFAR-10's folder, if it lies elsewhere")
    parser.add_argument("--test", type=Path, required=True, help="one sub-folder a class")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--models", nargs="+", choices=CLASSIFIERS, default=CLASSIFIERS)
    parser.add_argument("--patience", type=int, default=PaperRecipe.patience)
    parser.add_argument("--max-epochs", type=int, help="the paper has no cap")
    parser.add_argument("--seed", type=int, default=PaperRecipe.seed)
    args = parser.parse_args()
    try:
        recipe = PaperRecipe(args.patience, args.max_epochs, args.seed)
        test = read_class_folders(args.test)
        load_pictures(test)  # A damaged picture should not wait for hours of training.
        train, validation = paper_split(args.chars74k, args.cifar or args.chars74k)
        with redirect_stdout(sys.stderr):
            table = reproduce(train, validation, test, recipe, args.out, args.models)
    except AlprError as error:
        parser.error(str(error))
    print(table, end="")


if __name__ == "__main__":
    main()
