"""What COLA and RAHNet share: a recipe, a seed, a device, a checkpoint and a model card."""

import os
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar

import torch
from torch import Tensor, nn

from engine.core.arguments import check_arguments
from engine.core.errors import InputError, unreadable
from engine.core.recipes import DEFAULT, read_recipe
from engine.core.settings import Settings
from engine.features.pipeline import Features
from engine.store import checkpoint
from engine.store.card import model_card
from engine.training.devices import Device

S = TypeVar("S", bound=Settings)


class Model(ABC, Generic[S]):
    """A method with its settings, and once trained, its network and feature steps.

    Attributes:
        settings: The recipe's settings with the changes given.
        recipe_name: The recipe with those changes, such as "default (steps=50)".
        trained_on: The data, in words.
        scores: Figures for the model card, by name.
        notes: What a person should know about how training went.
    """

    settings_type: type[S]
    recipes: ClassVar[Path]  # the folder of the built-in recipes
    task: ClassVar[str]

    def __init__(
        self,
        recipe: str | os.PathLike[str] = DEFAULT,
        seed: int = 0,
        device: Device = None,
        **settings: Any,
    ) -> None:
        """Choose the settings. Nothing is trained until `fit`.

        Args:
            recipe: "default", "paper", or the path of a YAML file of settings.
            seed: On a CPU, the same seed gives the same model.
            device: "cpu" or "cuda". `None` picks CUDA if there is one. A trained model rests on
                the CPU, and uses the device while it works.
            **settings: Changes to the recipe. docs/settings.md lists them.
        """
        check_arguments(seed=seed)
        self.seed = int(seed)
        self.device = device
        self._recipe: str | None = str(recipe)  # None once loaded: the saved settings then stand
        self._changes = settings
        self.settings: S = self._settings_for(None)
        self.recipe_name = self._name_recipe(str(recipe))

        self.network: nn.Module | None = None
        self.features: dict[str, Features] = {}
        self.trained_on = ""
        self.scores: dict[str, float] = {}
        self.notes: list[str] = []

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write everything that prediction needs, atomically. `engine.load_model` reads it.

        Args:
            folder: A new folder, or one that holds a model to be replaced.

        Example:
            model.save("my-model")
        """
        weights = self._trained().state_dict()
        tensors = {f"network.{name}": value for name, value in weights.items()}
        feature_configs = {}
        for part, features in self.features.items():
            feature_configs[part], arrays = features.state()
            for name, array in arrays.items():
                tensors[f"features.{part}.{name}"] = torch.from_numpy(array)
        config = {
            "method": type(self).__name__,
            "recipe": self.recipe_name,
            "seed": self.seed,
            "settings": self.settings.model_dump(),
            "trained_on": self.trained_on,
            "scores": self.scores,
            "notes": self.notes,
            "features": feature_configs,
        }
        own_config, own_tensors = self._state()
        card = model_card(self, self._card_notes())
        target = Path(folder).expanduser()
        checkpoint.write(target, config | own_config, tensors | own_tensors, card)

    @classmethod
    def restore(cls, config: dict[str, Any], tensors: dict[str, Tensor], device: Device) -> Self:
        """The model that `save` wrote as `config` and `tensors`, to work on `device`."""
        with unreadable(checkpoint.CONFIG, checkpoint.DAMAGED):
            model = cls(DEFAULT, config["seed"], device)
            model._recipe = None
            model.settings = cls.settings_type.checked(config["settings"])
            model.recipe_name = str(config["recipe"])
            model.trained_on = str(config["trained_on"])
            model.scores = {str(name): float(score) for name, score in config["scores"].items()}
            model.notes = [str(note) for note in config.get("notes", [])]
            for part, feature_config in config["features"].items():
                stored = checkpoint.under(f"features.{part}", tensors)
                arrays = {name: tensor.numpy() for name, tensor in stored.items()}
                model.features[part] = Features.restore(feature_config, arrays)
            with torch.device("meta"):  # for a mere shape, nothing is allocated or drawn at random
                network = model._restore(config, tensors)
            network.load_state_dict(checkpoint.under("network", tensors), assign=True)
            model.network = network.eval()
        return model

    @abstractmethod
    def check_fits(self, data: Any) -> None:
        """Raise an `InputError` with the reason, unless the model suits `data`."""

    def _settings_for(self, dataset: str | None) -> S:
        """The settings to train with on the catalog `dataset`, or on any other data."""
        if self._recipe is None:
            return self.settings
        recipe = read_recipe(self.settings_type, self._recipe, self.recipes, dataset)
        return recipe.changed(self._changes)

    def _name_recipe(self, recipe: str) -> str:
        unchanged = read_recipe(self.settings_type, recipe, self.recipes)
        changes = [
            f"{name}={getattr(self.settings, name)}"
            for name in self._changes
            if getattr(self.settings, name) != getattr(unchanged, name)
        ]
        name = Path(recipe).name
        return f"{name} ({', '.join(changes)})" if changes else name

    def _trained(self) -> Any:
        if self.network is None:
            method = type(self).__name__
            raise InputError(f"This {method} model is not trained yet. Call fit, or load one.")
        return self.network

    def _state(self) -> tuple[dict[str, Any], dict[str, Tensor]]:
        """What a method stores besides its network and features: JSON values, and tensors."""
        return {}, {}

    @abstractmethod
    def _restore(self, config: dict[str, Any], tensors: dict[str, Tensor]) -> nn.Module:
        """Take back what `_state` gave, and return a network of the right shape."""

    @abstractmethod
    def _card_notes(self) -> str:
        """What the model does and what it contains, for its card."""
