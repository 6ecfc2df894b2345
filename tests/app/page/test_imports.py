"""Questions about an upload, and corrections of how it was read."""

import pytest

from app.state import shared, store
from benchmarks.serving import Refused

DOSES = "drug_id,gene_id\n1,1\n1,2\n2,1\n3,2\n"


def shown(visitor):
    return store.get(visitor.key).dataset(visitor.dataset())


def test_one_answer_leads_to_the_next_and_the_mapping_is_stored(visit, write):
    visitor = visit()
    paths = write("e.csv", DOSES), write("l.csv", "drug_id,use,maker\n1,pain,p\n3,sleep,q\n")
    files = visitor.upload(paths[0]), None, visitor.upload(paths[1])
    assert (
        "one kind of node or two" in visitor.send("nodes", "load", *files)["nodes-upload-question"]
    )
    page = visitor.send("nodes", "load_as_answered", *files, fields={"answer kinds": "2"})
    assert "is the class" in page["nodes-upload-question"]
    page = visitor.send("nodes", "load_as_answered", *files, fields={"answer column": "use"})
    assert page["nodes-upload-question"] == ""
    assert shown(visitor).mapping["prefixed_ids"]
    assert shown(visitor).read().labels == {"drug:1": "pain", "drug:3": "sleep"}


def test_a_header_that_was_an_edge_can_be_corrected(visit, write):
    visitor = visit()
    visitor.load(write("e.csv", "zed,yan\na,b\nb,c\nc,a\n"))
    visitor.send("nodes", "roles", fields={"header": "no"})
    assert shared.data(shown(visitor)).num_edges == 4


def test_a_refusal_shows_the_first_rows_so_that_a_guess_can_be_overruled(visit, write):
    visitor = visit()
    path = write("t.csv", "source,target,weight\nweb,1,heavy\nmail,0,light\nweb,0,light\n")
    files = visitor.upload(path), None, None
    with pytest.raises(Refused, match="'heavy' is not a number"):
        visitor.send("nodes", "load", *files, fields={"weights": "on"})
    assert "<td>heavy</td>" in visitor.shown["nodes-upload-question"]
    visitor.send("nodes", "load_as_answered", *files, fields={"answer shape": "items"})
    assert shared.data(shown(visitor)).linked_by_likeness
