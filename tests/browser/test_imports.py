"""An ambiguous upload is a question, and the answer can be corrected."""

import re

from playwright.sync_api import expect

NAMES = ["ann", "bob", "cy", "di", "ed", "<b>flo</b>", "gus"]
CALLS = "first party,other one,witness,minutes\n" + "".join(
    f"{NAMES[row % 7]},{NAMES[(row + 1) % 7]},{NAMES[(row + 3) % 7]},{row}.5\n"
    for row in range(3, 24)
)


def test_a_question_shows_the_first_rows_and_its_answer_can_be_corrected(visit, write):
    tab = visit()
    page, report = tab.page, tab.page.locator("#nodes-report")
    tab.press("Upload your own")
    tab.attach("nodes-upload", source=write("calls.csv", CALLS))
    page.locator("#nodes-load").click()

    question = page.get_by_role("group", name="How to read calls.csv")
    expect(question).to_contain_text("Which two columns of calls.csv are the ends of an edge")
    expect(question).not_to_contain_text("edge_roles")
    expect(question.get_by_role("cell", name="<b>flo</b>").first).to_be_visible()
    question.get_by_label("Each edge goes to").select_option("witness")
    tab.press("Read it this way")
    expect(tab.hand).to_have_attribute("data-dataset", re.compile("upload"))
    expect(report).to_contain_text("source: 'first party'; target: 'witness'")

    tab.press("Correct the columns")
    page.get_by_label("Role of other one").select_option("target")
    tab.press("Apply these roles")
    expect(report).to_contain_text("source: 'first party'; target: 'other one'")

    tab.press("Correct the columns")
    page.get_by_label("The rows are").select_option("items")
    tab.press("Apply these roles")
    expect(report).to_contain_text("calls: 21 nodes")

    tab.press("Correct the columns")
    page.get_by_label("The rows are").select_option("edges")
    tab.press("Apply these roles")
    expect(report).to_contain_text("Which two columns")
    tab.press("Read it this way")
    expect(report).to_contain_text("calls: 7 nodes")
