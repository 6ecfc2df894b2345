"""`python -m app` is the `graphshot` command."""

import sys

from app.cli.main import main

sys.exit(main())
