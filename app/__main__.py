"""`python -m app` is the `graphshot` command."""

import sys

from app.cli import main

sys.exit(main())
