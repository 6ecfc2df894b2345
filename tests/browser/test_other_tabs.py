import re
import time
import zipfile

import pandas as pd
from playwright.sync_api import expect

PHONE = (390, 800)
RIGHTMOST = """Math.max(
  ...[...document.querySelectorAll(".gs-panel *")].map((each) => each.getBoundingClientRect().right)
)"""


def test_train_inspect_and_classify_on_letter_high(visit, public_data, tmp_path):
    tab = visit()
    page = tab.page
    tab.open("Rare classes")
    expect(page.locator("#rare-evidence figure")).to_have_count(11)  # results before any training
    tab.choose("graphs-dataset", "Letter-high")
    expect(page.locator("#rare-plan")).to_contain_text("press Train")
    tab.choose("rare-imbalance", "50")
    expect(page.locator("#rare-plan")).to_contain_text("90 down to 2")
    tab.train("graphs", "steps: 10, members: 1, classifier_steps: 5")
    expect(page.locator("#rare-summary")).to_contain_text("plain GraphSAGE")
    expect(page.locator("#rare-evidence figure").first).to_be_in_viewport(ratio=1)

    bar = page.locator("#rare-bars figure").first.locator(".bars .point").first
    bar.hover(force=True)
    expect(page.locator("#rare-bars .hovertext")).to_be_visible()
    bar.click(force=True)
    expect(page.locator("#rare-evidence small").first).to_contain_text("true class A")
    thumbnail = page.locator("#rare-gallery [data-act=graph]").nth(3)
    thumbnail.click()
    caption = page.locator("#rare-evidence figcaption").first
    expect(caption).to_have_text(thumbnail.get_attribute("title"))
    expect(page.locator("#rare-evidence small").nth(1)).to_contain_text(
        re.compile(r"likeness \d+ of 100, vote \d+%")
    )

    expect(page.locator("#rare-why table")).to_be_in_viewport(ratio=1)
    page.locator("#rare-gallery [data-name=unfamiliar]").click()
    expect(page.locator("#rare-why")).to_contain_text("Unlike the training graphs")

    stroke = {"A": "1, 2", "graph_indicator": "1\n1", "node_attributes": "1.5, 0.6\n1.5, 2.8"}
    with zipfile.ZipFile(tmp_path / "new.zip", "w") as archive:
        for name, text in stroke.items():
            archive.writestr(f"NEW_{name}.txt", text)
    tab.press("Classify new graphs")
    tab.attach("classify", source=tmp_path / "new.zip")
    page.locator("#classify-start").click()
    expect(page.locator("#rare-gallery")).to_contain_text("Newly classified")
    assert len(pd.read_csv(tab.download("Download classes", tmp_path))) == 1


def test_compare_models_and_moving_a_workspace_on_a_dark_phone(visit, server, tmp_path):
    tab = visit(size=PHONE, dark=True)
    page = tab.page

    def fits():
        return page.evaluate(RIGHTMOST) <= PHONE[0]

    page.keyboard.press("4")
    tab.train("nodes", "steps: 2")
    assert fits()
    tab.open("Rare classes")
    expect(page.locator("#rare-evidence figure").first).to_be_visible()
    assert fits()

    tab.open("Compare")
    for method in ("cola", "gcn"):
        page.locator("#compare-nodes").get_by_label(method, exact=True).press("Space")
    tab.train("compare")
    methods = page.locator("#compare-table td[data-label=method]")
    expect(methods).to_have_text(["training-free", "label-propagation"])
    assert fits()

    tab.open("Models")
    expect(page.locator("#models-list")).to_contain_text("cola-digits-1")
    repository = page.get_by_label("Repository")
    tab.press("Push the model")
    expect(tab.notice).to_contain_text("owner/name")
    repository.click()  # the message does not cover the field
    repository.fill("owner/digits")
    tab.press("Push the model")
    expect(tab.notice).to_contain_text("Pushed")
    assert server.hub.repos["owner/digits"]["private"]
    tab.press("Pull")
    expect(tab.notice).to_contain_text("cola-digits-2")
    assert fits()
    saved = tab.download("Download the workspace", tmp_path)
    tab.press("cola-digits-1")
    expect(page.locator("#models-choice")).to_have_value("cola-digits-1")
    tab.press("Delete")
    tab.notice.get_by_role("button", name="Cancel").click()
    expect(page.locator("#models-choice")).to_have_value("cola-digits-1")
    tab.press("Delete")
    tab.notice.get_by_role("button", name="Delete").click()
    expect(tab.notice).to_contain_text("Deleted cola-digits-1")

    other = visit()
    other.open("Models")
    with other.page.expect_file_chooser() as chooser:
        other.press("Open a workspace file")
    chooser.value.set_files(saved)
    expect(other.notice).to_contain_text("Added 2 models, 1 label.")
    other.open("Label nodes")
    other.labels(1)
    expect(other.page.locator("#map-key")).to_contain_text("cola-digits-1")


def test_half_written_folders_are_cleared_at_start(server):
    deadline = time.monotonic() + 120
    while (server.home / "workspaces" / ".partial-left").exists():
        assert time.monotonic() < deadline
        time.sleep(0.1)
