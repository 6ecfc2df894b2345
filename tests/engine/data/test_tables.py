import gzip

import pandas as pd
import pytest

import engine
from engine.data.cells import CellError, parse_dates, parse_numbers
from tests.support.needs import edge_set

TRIANGLE = {("a", "b"): 1.0, ("b", "c"): 2.5, ("a", "c"): 3.0}
ROWS = [("a", "b", "1"), ("b", "c", "2.5"), ("c", "a", "3")]


def lines(header, pattern):
    return header + "".join(pattern.format(*row, n=n) + "\n" for n, row in enumerate(ROWS))


@pytest.mark.parametrize(
    "text",
    [
        lines("Source,Target,Type,Id,Label,Weight\n", "{0},{1},Undirected,{n},,{2}"),
        lines("Id,Source,Target,Weight\n", "{n},{0},{1},{2}"),
        lines(":START_ID(Person),weight:float,:END_ID(Person),:TYPE\n", "{0},{2},{1},KNOWS"),
        lines("~id,~from,~to,~label,weight:Double\n", "e{n},{0},{1},knows,{2}"),
        lines("SUID,source,interaction,target,weight\n", "{n},{0},pp,{1},{2}"),
        lines("# A graph\n# FromNodeId\tToNodeId\tWeight\n", "{0}\t{1}\t{2}"),
        lines("", "{0}   {1} {2}"),
        lines("Our network, as of May\n\nSOURCE;TARGET;WEIGHT\n", "{0};{1};{2}\n;;"),
        lines("sep=|\nfrom|to|weight\r\n", '"{0}"|"{1}"|{2}\r'),
        lines(",source,target,weight\n", "{n},{0},{1},{2}"),
        lines("person,friend,weight\n", "{0},{1},{2}"),
    ],
)
def test_edge_tables_of_common_programs(write, text):
    assert edge_set(engine.load_graph(write("edges.csv", text))) == TRIANGLE


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings_that_spreadsheets_save(write, encoding):
    path = write("edges.csv.gz", gzip.compress("source,target\nZoë,André\n".encode(encoding)))
    assert engine.load_graph(path).ids == ["Zoë", "André"]


def test_a_workbook_with_a_sheet_of_nodes_and_one_of_edges(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"Id": [1, 2, 3], "Class": ["x", None, "y"]}).to_excel(
            book, sheet_name="Nodes", index=False, startrow=2
        )
        pd.DataFrame({"Source": [1], "Target": [2]}).to_excel(book, sheet_name="Edges", index=False)
    graph = engine.load_graph(tmp_path / "book.xlsx")
    assert (graph.ids, graph.labels, graph.num_edges) == (["1", "2", "3"], {"1": "x", "3": "y"}, 1)


def test_repeats_add_their_weights_and_the_reverse_direction_does_not(write):
    graph = engine.load_graph(write("e.csv", "source,target,weight\na,b,1\na,b,2\nb,a,3\nb,c,0\n"))
    assert (edge_set(graph), graph.ids) == ({("a", "b"): 3.0}, ["a", "b", "c"])


@pytest.mark.parametrize(
    ("edges", "nodes", "options", "message"),
    [
        ("", None, {}, "e.csv is empty"),
        ("a\nb\n", None, {}, "needs two columns"),
        (
            "source,target,weight\na,b,heavy\n",
            None,
            {},
            "row 2: the weight 'heavy' is not a number",
        ),
        ('source,target,weight\na,b,"1,234"\n', None, {}, "thousands or decimals"),
        ("source,target\na,b\n", "id,age\nx,1\ny,2\n", {}, "No id in e.csv"),
        ("source,target\na,b\n", "id,age\na,1\na,2\n", {}, "n.csv, row 3: 'a' is listed again"),
        (
            "source,target\na,b\n",
            "id,age\na,1\n",
            {"label_column": "topic"},
            "no column 'topic'.*'age'",
        ),
        (
            "source,target\na,b\n",
            "id,age\na,old\n",
            {"roles": {"age": "number"}},
            "row 2, column 'age'",
        ),
        ("source,target\na,b\n", "id,age\na,1\n", {"label_column": "id"}, "holds the ids"),
        (b"\x00\x01\x02\xff" * 50, None, {}, "not text"),
    ],
)
def test_bad_input_names_the_place_and_the_fix(write, edges, nodes, options, message):
    with pytest.raises(engine.InputError, match=message):
        engine.load_graph(write("e.csv", edges), nodes and write("n.csv", nodes), **options)


def node_roles(write, table, **options):
    table.to_csv(path := write("n.csv", ""), index=False)
    return engine.load_graph(write("e.csv", "source,target\n0,1\n"), path, **options)


def test_roles_are_guessed(write):
    rows = range(40)
    table = pd.DataFrame(
        {
            "Id": rows,
            "Label": [f"Book {i}" for i in rows],
            "user_id": [1000 + i for i in rows],
            "age": [20 + i % 7 for i in rows],
            "joined": [f"2020-03-{i % 28 + 1:02}" for i in rows],
            "city": ["Lyon", "Oslo"] * 20,
            "about": [f"writes about topic number {i}" for i in rows],
            "topic:string": ["x", ""] * 20,
        }
    )
    assert list(node_roles(write, table).report.roles.values()) == [
        "id",
        "name",
        "ignore",
        "number",
        "date",
        "category",
        "text",
        "class",
    ]
    for asked in ("topic:string", "Topic"):
        assert len(node_roles(write, table, label_column=asked).labels) == 20
    assert node_roles(write, table[["Id", "age", "city"]]).labels == {}


def test_a_table_of_labels_replaces_the_class_column_which_stays_out_of_the_features(write):
    table = pd.DataFrame({"id": range(4), "stance": list("xyxy"), "age": range(4)})
    graph = node_roles(write, table, labels=write("l.csv", "id,stance\n0,p\n1,q\n99,q\n"))
    assert graph.labels == {"0": "p", "1": "q"}
    assert graph.attributes.columns("number", "category") == ["age"]
    assert "'99'" in str(graph.report)


@pytest.mark.parametrize(
    ("others", "known"), [(["EU", "AS"], 3), (["staff", "guest"], 2), (["staff", ""], 2)]
)
def test_na_is_a_gap_only_where_it_cannot_be_a_class(write, others, known):
    assert (
        len(node_roles(write, pd.DataFrame({"id": range(3), "class": [*others, "NA"]})).labels)
        == known
    )


@pytest.mark.parametrize(
    "cells",
    [
        ["1234.5", "-2"],
        ["1,234.5", "-2"],
        ["1.234,5", "-2"],
        ["1 234,5", "−2"],
        ["$1,234.50", "(2)"],
    ],
)
def test_numbers_as_people_spell_them(cells):
    assert parse_numbers(pd.Series(cells)).tolist() == [1234.5, -2]


@pytest.mark.parametrize(
    "cells",
    [
        ["1970-01-02", "1970-01-31"],
        ["02/01/1970", "31/01/1970"],
        ["1/2/70", "1/31/70"],
        ["Jan 2, 1970", "Jan 31, 1970"],
    ],
)
def test_dates_as_people_spell_them(cells):
    assert parse_dates(pd.Series(cells)).tolist() == [1, 30]


def test_an_ambiguous_date_is_never_guessed():
    with pytest.raises(CellError, match="day first or month first"):
        parse_dates(pd.Series(["01/02/2024", "03/04/2024"]))


def test_tables_with_a_graph_id_are_a_collection(write):
    edges = write(
        "e.csv", "graph_id,source,target,bond\ng1,0,1,single\ng1,1,0,single\ng2,0,1,double\n"
    )
    nodes = write(
        "n.csv",
        "graph_id,id,atom,class\ng1,0,C,toxic\ng1,1,N,toxic\ng2,0,C,\ng2,1,O,\ng3,0,C,safe\n",
    )
    graphs = engine.load_graphs(edges, nodes)
    assert (graphs.ids, graphs.labels) == (["g1", "g2", "g3"], {"g1": "toxic", "g3": "safe"})
    assert graphs.edge_ptr.tolist() == [0, 1, 2, 2]
    assert (
        graphs.nodes.columns("category", "number"),
        graphs.edge_attributes.columns("category", "number"),
    ) == (["atom"], ["bond"])


def test_totals_failed_formulas_and_decomposed_accents(write):
    nodes = write("n.csv", "id,age\nZoe\u0308,30\nb,#DIV/0!\nTotal,30\n")
    graph = engine.load_graph(write("e.csv", "source,target\nZoë,b\n"), nodes)
    assert (graph.ids, graph.report.roles["age"]) == (["Zoë", "b"], "number")
    assert "row 4 was left out as a row of totals" in str(graph.report)


def test_weights_are_never_taken_for_ids(write):
    with pytest.raises(engine.InputError, match="needs two columns"):
        engine.load_graph(write("e.csv", "target,weight\na,1\nb,2\n"))


def test_a_spreadsheets_exponent_is_the_whole_number(write):
    graph = engine.load_graph(write("e.csv", "source,target\n1E+05,1\n2,100000\n"))
    assert graph.ids == ["100000", "1", "2"]


def test_a_later_node_table_without_the_id_column_is_refused(write):
    edges = write("e.csv", "source,target\n1,2\n2,3\n3,4\n")
    first = write("n1.csv", "id,age,team\n1,30,a\n2,41,b\n")
    later = write("n2.csv", "age,team\n3,a\n4,b\n")
    with pytest.raises(engine.InputError, match=r"n2\.csv lacks the column 'id'"):
        engine.load_graph(edges, nodes=[first, later])


def test_tu_attributes_may_have_decimal_commas_between_semicolons(write):
    write("T/T_A.txt", "1; 2\n")
    write("T/T_graph_indicator.txt", "1\n1\n")
    folder = write("T/T_node_attributes.txt", "1,5; 2\n0,25; 3\n").parent
    assert engine.load_graphs(folder).nodes.matrix.tolist() == [[1.5, 2], [0.25, 3]]
