from playwright.sync_api import expect


def test_name_a_group_check_and_rank_by_keys(visit):
    tab = visit()
    page, headline = tab.page, tab.page.locator("#headline")
    tab.press("Find new classes")
    page.get_by_label("Class of group 2").fill("7")
    page.keyboard.press("Enter")
    expect(tab.notice).to_contain_text("5 most typical nodes “7”")

    page.locator("#modes").get_by_text("More like these").click()
    expect(headline).to_contain_text("5 known, 0 ruled out")
    page.keyboard.type("yyn3")
    expect(headline).to_contain_text("7 known, 1 ruled out")
    tab.labels(8)

    tab.press("Spot-check")
    expect(tab.hand).to_contain_text("Drawn at random")
    assert not any("%" in hover for hover in tab.map("plot.data[1].text"))
    page.keyboard.type("737")
    expect(headline).to_contain_text("on 3 random checks")
    page.reload()
    expect(headline).to_contain_text("on 3 random checks")
    tab.labels(8)
