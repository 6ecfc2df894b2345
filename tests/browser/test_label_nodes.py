import re

import pandas as pd
from playwright.sync_api import expect

import engine
from benchmarks.serving import ROOT

AWKWARD = ROOT / "tests/engine/data/awkward"
SHADES = "plot.data[1].marker.color"


def test_train_label_and_read_the_map_on_cora(visit, public_data):
    tab = visit()
    page = tab.page
    tab.choose_graph("Cora")
    expect(page.locator("#map-key")).to_contain_text("training-free")
    page.keyboard.press("1")
    expect(tab.desk).to_contain_text("second class")
    tab.train("cola")
    expect(page.locator("#cola-curves figcaption")).to_contain_text(["loss", "True-label ratio"])
    expect(page.locator("#map-key")).to_contain_text("model cola-cora-1")
    tab.labels(1)
    tab.wait_for_map()

    page.locator("#map [data-title='Zoom in']").click()
    zoom, before = tab.map("plot._fullLayout.xaxis.range"), tab.node()
    tab.click_node(
        tab.map("plot.data[1].x.findIndex((x, i) => Math.hypot(x, plot.data[1].y[i]) < 0.3)")
    )
    expect(page.locator(".gs-card")).not_to_have_attribute("data-node", before)
    expect(page.locator(".gs-card")).to_contain_text("Top features")
    page.keyboard.press("2")
    tab.labels(2)
    page.wait_for_function("document.querySelector('#map .js-plotly-plot').data[3].x.length == 2")
    assert set(tab.map(SHADES)) == {0, 1}
    assert tab.map("plot._fullLayout.xaxis.range") == zoom

    page.get_by_label("Ways (N)").first.fill("7")
    tab.press("Draw an N-way")
    tab.labels(35)
    assert float(re.search(r"([\d.]+)% right", tab.desk.inner_text())[1]) > 65
    expect(page.locator("#accuracy .bars .point")).to_have_count(7)
    expect(page.locator("#accuracy figcaption").last).to_contain_text("Confusion")
    tab.press("Errors")
    expect(page.locator("#map-key")).to_contain_text("wrong")
    tab.press("Play the queue")
    expect(page.locator("#verdict")).to_contain_text("Your own are unchanged")
    expect(page.locator("#trial .legendtext")).to_have_text(["suggested", "random"])
    tab.labels(35)


def test_upload_label_from_the_queue_reload_and_export(visit, samples, tmp_path):
    papers = pd.read_csv(samples / "cora-text-nodes.csv", dtype=str, na_filter=False).set_index(
        "id"
    )
    papers.drop(columns="topic").to_csv(tmp_path / "nodes.csv")
    tab, given = visit(), {}
    tab.upload_graph(source=samples / "cora-text-edges.csv", nodes=tmp_path / "nodes.csv")
    expect(tab.page.locator("#nodes-report")).to_contain_text(
        "2,708 nodes, 5,278 edges, 0 labelled"
    )
    skipped = tab.node()
    tab.page.keyboard.press("s")
    expect(tab.page.locator(".gs-card")).not_to_have_attribute("data-node", skipped)
    for count in range(1, 21):
        known, node = list(dict.fromkeys(given.values())), tab.node()
        given[node] = papers["topic"][node]
        if given[node] in known:
            tab.page.keyboard.press(str(known.index(given[node]) + 1))
        else:
            tab.type_class(given[node])
        tab.labels(count)
    expect(tab.desk).to_contain_text("rough estimate")
    tab.page.reload()
    tab.labels(20)

    table = pd.read_csv(
        tab.download("Export predictions", tmp_path), dtype=str, na_filter=False
    ).set_index("id")
    assert list(table.columns) == ["label", "confidence", "source", "title", "abstract"]
    assert table["title"].equals(papers["title"].str.strip())
    assert table["label"][table["source"] == "given"].to_dict() == given
    assert (table["label"] == papers["topic"]).mean() > 0.65
    assert (
        engine.load_graph(tab.download("Export graph (GEXF)", tmp_path)).labels
        == table["label"].to_dict()
    )


def test_lasso_search_class_editing_and_undo(visit):
    tab = visit()
    page = tab.page
    page.locator("#map [data-title='Lasso Select']").click()
    for _ in range(2):  # a second lasso must work too
        corners = [
            tab.point(x, y)
            for x, y in ((-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5), (-0.5, -0.45))
        ]
        page.mouse.move(*corners[0])
        page.mouse.down()
        for corner in corners[1:]:
            page.mouse.move(*corner, steps=3)
        page.mouse.up()
        expect(tab.desk).to_contain_text("in the lasso")
        caught = int(
            re.search(r"([\d,]+) nodes in the lasso", tab.desk.inner_text())[1].replace(",", "")
        )
        page.keyboard.press("3")
        tab.labels(caught)
        page.keyboard.press("Control+z")
        tab.labels(0)
    page.get_by_label("Search by id").fill("1796")
    page.keyboard.press("Enter")
    expect(page.locator(".gs-card")).to_have_attribute("data-node", "1796")
    page.keyboard.press("0")
    tab.labels(1)
    tab.press("Edit classes")
    page.get_by_label("Its new name").fill("nought")
    page.keyboard.press("Enter")
    expect(page.locator(".gs-card")).to_contain_text("nought, given")
    page.get_by_label("Class to change").select_option("nought")
    tab.press("Merge into this")
    expect(page.locator(".gs-card")).to_contain_text("9, given")
    page.get_by_label("Class to change").select_option("9")
    tab.press("Remove class")
    tab.labels(0)


def test_markup_stays_text_roles_can_be_corrected_and_bad_files_change_nothing(visit):
    tab = visit()
    page = tab.page
    tab.upload_graph(source=AWKWARD / "markup-edges.csv", nodes=AWKWARD / "markup-nodes.csv")
    for text in ("<b>bold</b>", "<img src=x onerror=alert(1)>", "${2+2} {{x}}"):
        expect(tab.desk).to_contain_text(text)
    page.mouse.move(*tab.point(*tab.map("[plot.data[1].x[1], plot.data[1].y[1]]")))
    expect(page.locator("#map .hovertext")).to_contain_text("${2+2} {{x}}<b>bold</b>")
    page.get_by_label("Role of name").select_option("ignore")
    tab.press("Apply these roles")
    expect(page.locator("#nodes-report")).to_contain_text("ignore: 'name'")
    page.locator("#nodes-upload-source").get_by_label("Clear").click()
    tab.attach("nodes-upload", source=AWKWARD / "signed-edges.csv")
    page.locator("#nodes-load").click()
    expect(page.locator("#nodes-report .gs-problem")).to_contain_text("signed-edges.csv")
    tab.labels(2)


def test_training_survives_a_reload_and_stops(visit):
    tab = visit()
    tab.press("Training settings")
    tab.page.locator("#COLA-changes").get_by_role("textbox").fill("steps: 100000")
    tab.page.locator("#cola-start").click()
    expect(tab.page.locator("#cola-status progress")).to_be_visible()
    tab.page.reload()
    tab.page.locator("#cola-stop").click()
    expect(tab.page.locator("#cola-status")).to_contain_text("Stopped")
    expect(tab.page.locator("#map-key")).to_contain_text("model digits")
