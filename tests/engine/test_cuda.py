import pickle

import pytest
import torch

import engine
from engine.training.progress import finish
from engine.training.trainer import Trainer
from tests.support.needs import QUICK_RAHNET

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


def descend(capture, reads_back=False):
    weight = torch.nn.Parameter(torch.ones(4, device="cuda"))

    def losses():
        loss = (weight - 3).square().sum()
        return {"loss": loss + (0 * loss.item() if reads_back else 0)}

    trainer = Trainer([weight], losses, 0.1, capture=capture)
    finish(trainer.run("", 20, lambda step: 1 / (step + 1)))
    return weight.detach(), bool(trainer.captured and trainer.captured.graph)


def test_a_captured_step_is_the_eager_step_and_falls_back_to_it():
    (eager, _), (captured, did), (fallen, could) = (
        descend(False),
        descend(True),
        descend(True, reads_back=True),
    )
    assert (did, could) == (True, False)
    torch.testing.assert_close(captured, eager)
    torch.testing.assert_close(fallen, eager)
    assert torch.rand(1, device="cuda") != torch.rand(1, device="cuda")


@pytest.mark.parametrize("options", [{}, {"pool": 128}, {"recipe": "paper", "epochs": 3}])
def test_cola_is_captured_and_agrees_with_the_cpu(graph, caplog, options):
    state = torch.cuda.get_rng_state()
    model = engine.COLA(device="cuda", **options).fit(graph)
    assert "without a CUDA graph" not in caplog.text
    assert torch.equal(state, torch.cuda.get_rng_state())
    assert b"cuda:0" not in pickle.dumps(model)
    embedded, score = model.embed(graph), engine.evaluate_nodes(engine.Labeler(graph, model)).mean
    model.device = "cpu"
    torch.testing.assert_close(embedded, model.embed(graph), atol=1e-3, rtol=1e-3)
    assert score == pytest.approx(engine.evaluate_nodes(engine.Labeler(graph, model)).mean, abs=0.5)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"batch_size": 10},
        {"recipe": "paper", "retriever_steps": 20},
        {"recipe": "graphsage"},
    ],
)
def test_rahnet_is_captured_and_agrees_with_the_cpu(parts, caplog, options):
    model = engine.RAHNet(**QUICK_RAHNET | {"device": "cuda"} | options).fit(*parts)
    assert "without a CUDA graph" not in caplog.text
    chances = model.predict_proba(parts[1])
    assert b"cuda:0" not in pickle.dumps(model)
    model.device = "cpu"
    assert chances.to_numpy() == pytest.approx(model.predict_proba(parts[1]).to_numpy(), abs=0.02)
