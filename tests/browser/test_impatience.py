"""Quick keys, double clicks, the keyboard in lists, two tabs, and a server that does not answer."""

import re

import pandas as pd
from playwright.sync_api import expect


def given(tab, folder):
    table = pd.read_csv(tab.download("Export predictions", folder), dtype=str)
    return table[table["source"] == "given"].set_index("id")["label"].to_dict()


def test_quick_keys_and_double_clicks(visit, tmp_path):
    tab = visit()
    page = tab.page
    page.wait_for_function("document.querySelector('#map .js-plotly-plot').data[2].x.length")
    queue = [str(row) for row in tab.map("plot.data[2].customdata")]
    page.keyboard.type("872")
    tab.labels(3)
    page.locator("[data-act=label][data-name='6']").dblclick(delay=150)
    tab.labels(4)
    assert given(tab, tmp_path) == dict(zip(queue, "8726"))

    tab.press("Edit classes")
    page.get_by_label("Class to change").select_option("8")
    page.get_by_label("Class to merge it into").select_option("7")
    tab.button("Merge").dblclick(delay=150)
    expect(tab.notice).to_contain_text("Merged “8” into “7”")
    page.get_by_label("Class to change").select_option("2")
    tab.button("Remove class").dblclick(delay=150)
    expect(tab.notice).to_contain_text("Removed “2”")
    page.get_by_label("Class to change").select_option("6")
    page.get_by_label("Its new name").fill("7")
    page.keyboard.press("Enter")
    tab.notice.get_by_role("button", name="Cancel").click()
    expect(page.locator("[data-act=label]")).to_have_count(8)
    assert given(tab, tmp_path) == {queue[0]: "7", queue[1]: "7", queue[3]: "6"}

    page.route("**/run/predict*", lambda route: route.fulfill(status=502, json={}))
    page.keyboard.press("3")
    expect(tab.notice).to_contain_text("did not answer")
    page.unroute("**/run/predict*")
    page.keyboard.press("3")
    tab.labels(4)
    expect(tab.notice).to_have_count(0)


def test_two_tabs_a_choice_by_keyboard_and_training_through_a_reload(visit, public_data, tmp_path):
    first = visit()
    first.page.keyboard.type("87")
    first.labels(2)
    second = visit(beside=first)
    second.page.locator("#nodes-dataset").press("ArrowDown")
    expect(second.hand).to_have_attribute("data-dataset", "Cora")
    second.page.close()
    first.page.reload()
    expect(first.hand).to_have_attribute("data-dataset", "Digits")
    assert first.download("Export predictions", tmp_path).name == "Digits-digits-predictions.csv"

    page = first.page
    first.press("Settings")
    page.get_by_label("Changes to the recipe").fill("steps: 100000")
    page.locator("#nodes-start").dblclick()
    expect(page.locator("#nodes-status")).to_contain_text(re.compile("on Digits.*of 100,000", re.S))
    page.reload()
    first.press("Curves")
    expect(page.locator("#nodes-curves figcaption").first).to_contain_text("loss")
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.wait_for_timeout(2000)
    assert len([url for url in asked if "run/predict" in url]) <= 8
    first.press("Stop")
    expect(page.locator("#nodes-status")).to_contain_text("Stopped")
    expect(page.locator("#map-key")).to_contain_text("model digits")
