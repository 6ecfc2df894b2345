import re
import zipfile

import pandas as pd
import pytest
from playwright.sync_api import expect


def test_train_and_inspect_on_letter_high(visit, public_data, write, tmp_path):
    tab = visit()
    page = tab.page
    tab.open("Rare classes")
    expect(page.locator("#rare-evidence figure")).to_have_count(11)  # results before any training
    tab.choose("graphs-dataset", "Letter-high")
    expect(page.locator("#rare-summary")).to_contain_text("press Train")
    tab.choose("rare-imbalance", "50")
    expect(page.locator("#rare-bars figcaption")).to_contain_text("imbalance 50")
    sizes = page.evaluate("document.querySelector('#rare-bars .js-plotly-plot').data[0].y")
    assert (sizes[0], sizes[-1]) == (90, 2)
    tab.train("rahnet")
    expect(page.locator("#rahnet-curves figcaption")).to_contain_text(
        ["retriever", "Stage one", "Stage two", "GraphSAGE"]
    )
    ours, plain = (
        float(text[:-1]) for text in page.locator("#rare-summary .gs-tile b").all_inner_texts()[:2]
    )
    assert ours > 68 > 55 > plain

    expect(page.locator("#rare-bars figure")).to_have_count(2)
    bar = page.locator("#rare-bars figure").last.locator(".bars .point").first
    bar.hover(force=True)
    page.wait_for_timeout(500)
    bar.click(force=True)
    expect(page.locator("#rare-evidence small").first).to_contain_text("true class A")
    graph = page.locator("#rare-chooser [data-act=graph]").nth(3)
    graph.click()
    expect(page.locator("#rare-evidence figcaption").first).to_have_text(
        "Graph " + re.match(r"\d+", graph.inner_text())[0]
    )
    expect(page.locator("#rare-evidence small").nth(1)).to_contain_text(
        re.compile(r"distance [\d.]+\s+attention \d+%, vote \d+%")
    )

    with zipfile.ZipFile(tmp_path / "new.zip", "w") as archive:
        for name, text in {
            "A": "1, 2",
            "graph_indicator": "1\n1",
            "node_attributes": "1.5, 0.6\n1.5, 2.8",
        }.items():
            archive.writestr(f"NEW_{name}.txt", text)
    tab.press("Classify new graphs")
    tab.attach("classify", source=tmp_path / "new.zip")
    assert pd.read_csv(tab.download("Download classes", tmp_path))["label"].tolist() == ["I"]
    assert len(pd.read_csv(tab.download("Download retrieved", tmp_path))) == 5


def test_compare(visit, tmp_path):
    tab = visit()
    tab.open("Compare")
    for method in ("cola", "gcn", "protonet"):
        tab.page.locator("#compare-nodes").get_by_label(method, exact=True).click()
    tab.train("compare")
    expect(tab.page.locator("#compare-table tr")).to_have_count(4)
    expect(tab.page.locator("#compare-table")).to_contain_text("Not run: protonet needs")
    expect(tab.page.locator("#compare-plots .errorbar")).to_have_count(2)
    with zipfile.ZipFile(tab.download("Download the results", tmp_path)) as archive:
        assert {"results.csv", "results.md", "results.json"} <= set(archive.namelist())


def test_models_the_hub_and_moving_a_workspace(visit, server, tmp_path):
    tab = visit()
    page, said = tab.page, tab.page.locator("#models-said")
    page.keyboard.press("4")
    tab.labels(1)
    tab.train("cola")
    tab.open("Models")
    expect(page.locator("#models-list")).to_contain_text("cola-digits-1")
    page.get_by_label("Repository").fill("owner/digits")
    tab.press("Push the model")
    expect(said).to_contain_text("Pushed")
    assert server.hub.repos["owner/digits"]["private"]
    tab.press("Pull")
    expect(said).to_contain_text("cola-digits-2")
    tab.press("Use on the open")
    expect(said).to_contain_text("now in use for Digits")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download", exact=True).click()
    assert download.value.suggested_filename == "cola-digits-2.zip"
    saved = tab.download("Download the workspace", tmp_path)
    tab.press("Delete")
    expect(said).to_contain_text("Deleted cola-digits-2")

    other = visit()
    other.labels(0)
    other.open("Models")
    with other.page.expect_file_chooser() as chooser:
        other.press("Open a workspace file")
    chooser.value.set_files(saved)
    expect(other.page.locator("#models-list tr")).to_have_count(3)
    other.open("Label nodes")
    other.labels(1)
    expect(other.page.locator("#map-key")).to_contain_text("cola-digits")


@pytest.mark.parametrize("tab_name", ["Label nodes", "Rare classes"])
def test_nothing_overflows_a_dark_phone(visit, tab_name):
    tab = visit(width=390, dark=True)
    tab.open(tab_name)
    expect(tab.page.locator(".js-plotly-plot").locator("visible=true").first).to_be_visible()
    assert tab.page.evaluate("document.documentElement.scrollWidth") <= 390
