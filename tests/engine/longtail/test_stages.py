"""Each part of the default recipe leaves its mark on a trained model, and is its equation."""

import pytest
import torch
import torch.nn.functional as F

from engine import RAHNet
from engine.longtail import inputs
from engine.longtail.losses import contrastive_loss
from engine.longtail.network import Network
from engine.longtail.settings import RahnetSettings
from engine.longtail.stage_one import StageOne, TrainingSet


@pytest.fixture(scope="module")
def trained(parts):
    """The default recipe, only shorter."""
    return RAHNet(device="cpu", members=1, steps=60).fit(parts[0])


@pytest.fixture(scope="module")
def untrained(parts):
    """The same seed's starting weights."""
    return RAHNet(device="cpu", members=1, steps=1, learning_rate=1e-6).fit(parts[0])


def turned(trained, untrained, weights):
    """How far some weights turned from their start. Weight decay alone would only shrink them."""
    after, before = (
        model.network.networks[0].get_parameter(weights) for model in (trained, untrained)
    )
    return 1 - float(F.cosine_similarity(after.flatten(), before.flatten(), dim=0).detach())


def test_the_retrieval_loss_trains_the_attention(trained, untrained):
    assert turned(trained, untrained, "attention.weight") > 0.01


def test_the_contrastive_loss_puts_each_class_at_its_centre(trained, untrained, parts):
    assert turned(trained, untrained, "projection.2.weight") > 0.01
    centres = trained.network.networks[0].centres.detach()
    nearest = (trained.embed(parts[0]) @ centres.T).argmax(1).numpy()
    assert (nearest == parts[0].targets(trained.classes)).mean() > 0.9


def test_stage_two_retrains_the_classifier_and_leaves_the_encoder(trained, parts):
    stage_one = RAHNet(device="cpu", members=1, steps=60, classifier_steps=0).fit(parts[0])
    assert torch.equal(trained.embed(parts[1]), stage_one.embed(parts[1]))
    assert turned(trained, stage_one, "classifier.weight") > 0.01
    assert trained.weight_norms()[0] == pytest.approx(stage_one.weight_norms()[1])


def test_stage_two_borrows_from_the_matches(trained, parts):
    alone = RAHNet(device="cpu", members=1, steps=60, borrowed_spread=1e-9).fit(parts[0])
    assert turned(trained, alone, "classifier.weight") > 1e-3


def test_the_loss_of_stage_one_is_its_equation(parts):
    """Without noise, so that the second view is the first."""
    settings = RahnetSettings().changed({"augment_rate": 0, "jitter": 0, "warp": 0, "dropout": 0})
    _, graphs = inputs.fit_features(parts[0])
    y = torch.from_numpy(parts[0].targets(list(parts[0].class_sizes())))
    matches = torch.randint(len(y), (len(y), settings.retrieved))
    network = Network(graphs, 4, settings).eval()
    stage = StageOne(network, TrainingSet(graphs, y, torch.arange(3), matches), settings)
    with torch.no_grad():
        terms = stage.losses(graphs.batch(torch.arange(len(y)).numpy()))

        h = network.embed(graphs)
        prior = settings.logit_adjustment * torch.bincount(y).log()
        attention = network.attention(h).softmax(1)
        h_ret = torch.stack([attention[i] @ h[matches[i]] for i in range(len(y))])
        base, retrieval = (F.cross_entropy(network.classifier(v) + prior, y) for v in (h, h_ret))
        centres = h @ network.centres.T + settings.temperature * prior
        z = network.project(h).repeat(2, 1)
        contrast = contrastive_loss(z, y, settings.temperature, centres, settings.alpha).mean()
    total = base + settings.retrieval_weight * retrieval + settings.contrast_weight * contrast
    expected = {"loss": total, "base": base, "retrieval": retrieval, "contrast": contrast}
    torch.testing.assert_close(terms, expected, atol=1e-3, rtol=1e-3)
