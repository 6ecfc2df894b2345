"""The model card that is saved with a checkpoint, and shown on the Hub."""

import re
from typing import TYPE_CHECKING

import yaml

if TYPE_CHECKING:
    from engine.store.model import Model

_CARD = """\
---
{front_matter}---

# {method} for {task}

- Data: {data}
- Recipe: {recipe}
- Seed: {seed}

{notes}

## Scores

{scores}

## Use

```python
import engine

model = engine.load_model("folder")  # or "hf://owner/name"
```

## Settings

```yaml
{settings}```
"""


def model_card(model: "Model", notes: str) -> str:
    """The card of a trained `model`, as Markdown. `notes` say what it does and contains."""
    method = type(model).__name__
    front_matter = {
        "library_name": "graphshot",
        "pipeline_tag": "graph-ml",
        "tags": ["graphshot", method.lower()],
    }
    scores = [f"- {code_span(name)}: {score:.1f}" for name, score in model.scores.items()]
    return _CARD.format(
        front_matter=yaml.safe_dump(front_matter),
        method=method,
        task=model.task,
        data=code_span(model.trained_on),
        recipe=code_span(model.recipe_name),
        seed=model.seed,
        notes="\n\n".join([notes, *map(code_span, model.notes)]),
        scores="\n".join(scores) or "None were measured.",
        settings=yaml.safe_dump(model.settings.model_dump(), sort_keys=False),
    )


def code_span(text: str) -> str:
    """A user's `text` as a code span, in which Markdown and HTML do nothing."""
    return "`" + re.sub(r"[`\s]+", " ", text) + "`"
