"""Rebuild the ready models of the built-in datasets: `make checkpoints`."""

import engine
from engine.api.saved_models import READY
from engine.longtail.experiment import train_and_score
from engine.training.progress import finish_with_bars

if __name__ == "__main__":
    digits = engine.load_graph("Digits")
    cola = finish_with_bars(engine.COLA(device="cpu").fit_steps(digits))
    cola.scores = {
        "10-way 5-shot accuracy, %": engine.evaluate_nodes(engine.Labeler(digits, cola), 10, 5).mean
    }
    cola.save(READY / "digits")

    rahnet = engine.RAHNet(device="cpu")
    finish_with_bars(
        train_and_score(rahnet, engine.load_graphs("Digit graphs"), imbalance=20, baseline=True)
    )
    rahnet.save(READY / "digit-graphs")
