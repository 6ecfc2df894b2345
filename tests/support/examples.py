import re

from benchmarks.serving import ROOT


def examples(page, language):
    """The code blocks of one language on a page of the docs."""
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
