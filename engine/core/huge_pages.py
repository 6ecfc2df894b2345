"""Importing this asks torch for huge pages, as NumPy does for its own arrays.

On a large graph, a third of the time otherwise goes to faulting in small pages. torch reads the
variable as it makes its first tensor.
"""

import os
from pathlib import Path

if Path("/sys/kernel/mm/transparent_hugepage").is_dir():  # elsewhere torch would warn
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
