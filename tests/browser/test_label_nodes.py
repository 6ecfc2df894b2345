import re

import pandas as pd
from playwright.sync_api import expect

import engine
from benchmarks.browsing import LAPTOP
from engine.core import limits


def test_click_zoom_lasso_and_the_table_on_cora(visit, public_data):
    tab = visit()
    page = tab.page
    tab.choose_graph("Cora")
    page.keyboard.press("1")
    expect(page.locator("#headline")).to_contain_text("second class")
    page.locator("#map [data-title='Zoom in']").click()
    zoom, before = tab.map("plot._fullLayout.xaxis.range"), tab.node()
    central = "plot.data[1].x.findIndex((x, i) => Math.hypot(x, plot.data[1].y[i]) < 0.3)"
    tab.click_node(tab.map(central))
    expect(page.locator(".gs-card")).not_to_have_attribute("data-node", before)
    page.keyboard.press("2")
    page.wait_for_function("document.querySelector('#map .js-plotly-plot').data[3].x.length == 2")
    assert set(tab.map("plot.data[1].marker.color")) == {0, 1}
    assert tab.map("plot._fullLayout.xaxis.range") == zoom

    page.locator("#map [data-title='Lasso Select']").click()
    for _ in range(2):  # a second lasso must work too
        outline = ((-0.3, -0.3), (0.3, -0.3), (0.3, 0.3), (-0.3, 0.3), (-0.3, -0.25))
        corners = [tab.point(x, y) for x, y in outline]
        page.mouse.move(*corners[0])
        page.mouse.down()
        for corner in corners[1:]:
            page.mouse.move(*corner, steps=3)
        page.mouse.up()
        expect(tab.hand).to_contain_text("in the lasso")
        page.keyboard.press("3")
        expect(tab.hand).not_to_have_attribute("data-labels", "2")
        page.keyboard.press("Control+z")
        tab.labels(2)

    page.get_by_label("Ways (N)").fill("7")
    tab.press("Draw an N-way")
    tab.labels(35)
    assert float(re.search(r"([\d.]+)% right", page.locator("#headline").inner_text())[1]) > 60
    expect(page.locator("#accuracy .bars .point")).to_have_count(7)
    page.get_by_label("Search all columns").press_sequentially("2707")
    expect(page.locator("#results tbody tr")).to_have_count(1)
    page.locator("#results tbody tr").click()
    expect(page.locator(".gs-card")).to_have_attribute("data-node", "2707")
    expect(page.locator(".gs-card")).to_be_in_viewport()


def test_upload_train_label_reload_and_export(visit, samples, tmp_path):
    papers = pd.read_csv(samples / "cora-text-nodes.csv", dtype=str, na_filter=False)
    papers = papers.set_index("id")
    papers.drop(columns="topic").to_csv(tmp_path / "nodes.csv")
    tab, given = visit(), {}
    page = tab.page
    tab.upload_graph(source=samples / "cora-text-edges.csv", nodes=tmp_path / "nodes.csv")
    expect(page.locator("#nodes-report")).to_contain_text("2,708 nodes, 5,278 edges")
    assert page.locator("#map").bounding_box()["y"] < LAPTOP[1] / 2
    for count in range(1, 15):
        known, node = list(dict.fromkeys(given.values())), tab.node()
        given[node] = papers["topic"][node]
        if given[node] in known:
            page.keyboard.press(str(known.index(given[node]) + 1))
        else:
            tab.type_class(given[node])
        tab.labels(count)
    assert page.locator(".gs-card").evaluate("card => card.scrollHeight <= card.clientHeight")
    page.reload()
    tab.labels(14)

    table = pd.read_csv(tab.download("Export predictions", tmp_path), dtype=str, na_filter=False)
    table = table.set_index("id")
    assert table["label"][table["source"] == "given"].to_dict() == given
    assert (table["label"] == papers["topic"]).mean() > 0.55
    page.get_by_label("Format").select_option(".gexf")
    assert len(engine.load_graph(tab.download("Export predictions", tmp_path))) == 2708


def test_markup_stays_text_and_the_work_stays_on_the_first_screen(visit, write):
    names = ["<b>bold</b>", "<img src=x onerror=alert(1)>", "${2+2} {{x}}", "plain"]
    rows = "".join(f"{node},{name},{size}\n" for node, name, size in zip("abcd", names, "1593"))
    tab = visit()
    page = tab.page
    tab.upload_graph(
        source=write("edges.csv", "source,target\na,b\nb,c\nc,d\n"),
        nodes=write("nodes.csv", f"id,name,age\n{rows}"),
    )
    for name in names:
        expect(page.locator("#results")).to_contain_text(name)
    page.mouse.move(*tab.point(*tab.map("[plot.data[1].x[0], plot.data[1].y[0]]")))
    expect(page.locator("#map .hovertext")).to_contain_text("<b>bold</b>")
    tab.press("Correct the columns")
    page.get_by_label("Role of name").select_option("ignore")
    tab.press("Apply these roles")
    expect(page.locator("#results")).to_contain_text("Node a")

    tab.train("nodes", "steps: 2")
    expect(page.locator("#map-key")).to_contain_text("model cola-edges-1")
    expect(page.locator("#map")).to_be_in_viewport(ratio=1)

    tab.press("Upload your own")
    page.locator("#nodes-upload-source").get_by_label("Clear").click()
    with write("huge.csv", "").open("wb") as huge:
        huge.truncate(limits.most("bytes in an upload") + 1)
    page.locator("#nodes-upload-source input[type=file]").set_input_files(huge.name)
    expect(tab.notice).to_contain_text("A file may have 200 MB")
    tab.attach("nodes-upload", source=write("broken.graphml", "<graphml"))
    page.locator("#nodes-load").click()
    expect(tab.notice).to_contain_text("broken.graphml")
    expect(page.locator("#map-key")).to_contain_text("edges.csv")
