"""What COLA and RAHNet share: a recipe, a seed, a device, a checkpoint and a model card."""

import dataclasses
import os
import re
import typing
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar

import torch
import yaml
from torch import Tensor, nn

from engine.core import limits
from engine.core.errors import InputError, unreadable
from engine.core.recipes import build_settings, read_recipe
from engine.features.pipeline import Features
from engine.store import checkpoint
from engine.training.devices import Device

S = TypeVar("S")


class Model(ABC, Generic[S]):
    """`recipe` is a name or a YAML path, and further keywords override its settings.

    A trained model rests on the CPU, and uses `device` while it works. `None` picks CUDA if there is one.
    """

    settings_type: type[S]
    recipes: ClassVar[Path]
    task: ClassVar[str]

    def __init__(
        self,
        recipe: str | os.PathLike[str] = "default",
        seed: int = 0,
        device: Device = None,
        **settings: Any,
    ) -> None:
        limits.check_setting("seed", seed)
        self.recipe, self.seed, self.device, self.overrides = str(recipe), seed, device, settings
        self.settings: S = self._resolve()
        self.network: nn.Module | None = None
        self.features: dict[str, Features] = {}
        self.trained_on = ""
        self.scores: dict[str, float] = {}  # shown on the model card

    def _resolve(self, dataset: str | None = None) -> S:
        whole = (
            self.overrides.keys() >= typing.get_type_hints(self.settings_type).keys()
        )  # as in a loaded model
        base = {} if whole else read_recipe(self.recipe, self.recipes, dataset)
        return build_settings(self.settings_type, base | self.overrides)

    def _trained(self) -> Any:
        if self.network is None:
            raise InputError(
                f"This {type(self).__name__} model is not trained yet. Call fit first, or load one."
            )
        return self.network

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write everything that prediction needs, atomically."""
        tensors = {f"network.{name}": value for name, value in self._trained().state_dict().items()}
        for part, features in self.features.items():
            tensors |= {
                f"features.{part}.{name}": torch.from_numpy(a)
                for name, a in features.arrays.items()
            }
        extra, more = self._state()
        config = {
            "method": type(self).__name__,
            "recipe": Path(self.recipe).name,
            "seed": self.seed,
            "settings": self._settings_dict(),
            "trained_on": self.trained_on,
            "scores": self.scores,
            "features": {part: features.config() for part, features in self.features.items()},
        }
        checkpoint.write(Path(folder).expanduser(), config | extra, tensors | more, self.card())

    @classmethod
    def restore(cls, config: dict[str, Any], tensors: dict[str, Tensor], device: Device) -> Self:
        with unreadable(checkpoint.CONFIG, checkpoint.DAMAGED):
            model = cls("default", config["seed"], device)
            model.settings = build_settings(cls.settings_type, config["settings"])
            model.recipe, model.overrides = str(config["recipe"]), dict(config["settings"])
            model.trained_on = str(config["trained_on"])
            model.scores = {str(name): float(score) for name, score in config["scores"].items()}
            for part, values in config["features"].items():
                arrays = checkpoint.under(f"features.{part}", tensors)
                model.features[part] = Features(
                    **values, arrays={name: a.numpy() for name, a in arrays.items()}
                )
                model.features[part].check()
            with torch.device(
                "meta"
            ):  # nothing is allocated, and no random number drawn, for a mere shape
                network = model._restore(config, tensors)
            network.load_state_dict(checkpoint.under("network", tensors), assign=True)
            model.network = network.eval()
        return model

    def _settings_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self.settings)  # type: ignore[call-overload]

    def _state(self) -> tuple[dict[str, Any], dict[str, Tensor]]:
        """What a method stores besides its network and features."""
        return {}, {}

    @abstractmethod
    def _restore(self, config: dict[str, Any], tensors: dict[str, Tensor]) -> nn.Module:
        """Take back what `_state` gave, and return a network of the right shape."""

    @abstractmethod
    def _card_notes(self) -> str: ...

    def card(self) -> str:
        method = type(self).__name__
        front = {
            "library_name": "graphshot",
            "pipeline_tag": "graph-ml",
            "tags": ["graphshot", method.lower()],
        }
        scores = "".join(f"- {_code(name)}: {score:.1f}\n" for name, score in self.scores.items())
        return (
            f"---\n{yaml.safe_dump(front)}---\n\n# {method} for {self.task}\n\n"
            f"- Data: {_code(self.trained_on)}\n- Recipe: {_code(Path(self.recipe).name)}\n- Seed: {self.seed}\n\n"
            f"{self._card_notes()}\n\n## Scores\n\n{scores or 'None were measured.'}\n\n"
            '## Use\n\n```python\nimport engine\n\nmodel = engine.load_model("folder")  # or "hf://owner/name"\n```\n\n'
            f"## Settings\n\n```yaml\n{yaml.safe_dump(self._settings_dict(), sort_keys=False)}```\n"
        )


def _code(text: str) -> str:
    """A user's text as a code span, in which Markdown and HTML do nothing."""
    return "`" + re.sub(r"[`\s]+", " ", text) + "`"
