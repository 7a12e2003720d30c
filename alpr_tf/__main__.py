import sys

from alpr_tf.cli.main import main

sys.exit(main())
