"""Which column is what: each kind of misreading, in several spellings."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest

import engine
from engine.data.attributes import FEATURE_ROLES
from engine.data.mapping import AmbiguousInput

RANDOM = np.random.default_rng(0)
NAMES = ["ann", "bob", "cy", "di", "ed", "flo", "gus", "hal", "ivy", "jo", "kit", "lee"]
PAIRS = [(a, (a + step) % 12) for a in RANDOM.permutation(12).tolist() for step in (1, 3)]


def rows(header, pattern):
    """A line for each of `PAIRS`: a and b are names, i and j numbers, and n the row's number."""
    lines = [
        pattern.format(
            a=NAMES[i],
            b=NAMES[j],
            i=i + 1,
            j=j + 1,
            n=n + 1,
            w=n * 7 % 5 + 1,
            t=1600000000 + 97 * n,
        )
        for n, (i, j) in enumerate(PAIRS)
    ]
    return header + "\n".join(lines) + "\n"


def links(graph):
    return [(graph.ids[u], graph.ids[v]) for u, v in zip(graph.edges.sources, graph.edges.targets)]


@pytest.mark.parametrize(
    ("header", "pattern"),
    [
        ('"","V1","V2"\n', '"{n}","{a}","{b}"'),
        ('"V1" "V2"\n', '"{n}" "{a}" "{b}"'),
        ('"from"\t"to"\n', '"{n}"\t"{a}"\t"{b}"'),
        (",0,1\n", "{n},{a},{b}"),
        ("0,1,2\n", "{a},{b},{w}.5"),
        ("", "t{n},{a},{b},{w}"),
        ("", "{a}\tknows\t{b}"),
        ("", "{t} {a} {b}"),
        ("ref,date,amount,payer,payee\n", "R{n},2024-01-0{w},{w}.20,{a},{b}"),
        ("step,type,amount,nameOrig,nameDest,isFraud\n", "{w},CASH,{w}.5,{a},{b},0"),
        ("Nr;Von;Nach;Betrag\n", "{n};{a};{b};{w},50"),
        ("call,caller,callee,note\n", "c{n},{a},{b},call number {n} was about the same old thing"),
        ("payee,payer\n", "{b},{a}"),
        ("#payer,payee\n", "{a},{b}"),
        ("#made by hand, in May\n#second, line\n", "{a},{b}"),
        ("%a remark\n", "{a} {b}\n#another{n} remark"),
        ("# Our graph\n", "{a} {b}\n# a remark of many words"),
        ("The people who know each other\n", "{a} {b}"),
        ("Exported:,today\nwho,whom,minutes\n", "{a},{b},{w}"),
        ("People,,Call,\nCaller,Callee,Minutes,Cost\n", "{a},{b},{w},{w}.5"),
        ("who,whom,time,cost\n,,min,EUR\n", "{a},{b},{w},{w}.5"),
        ("", "{a} {b} {{'weight': {w}}}"),
    ],
)
def test_ends_that_are_names_are_found_wherever_they_stand(write, header, pattern):
    graph = engine.load_graph(write("e.txt", rows(header, pattern)))
    assert sorted(links(graph)) == sorted((NAMES[i], NAMES[j]) for i, j in PAIRS)


@pytest.mark.parametrize(
    ("header", "pattern"),
    [
        ('"","V1","V2"\n', '"{n}","{i}","{j}"'),
        ("", "{n},{i},{j}"),
        ("", "{t}\t{i}\t{j}"),
        ("", "{i} {j} {w} {t}"),
        ("", "{i}.000000000000000000e+00 {j}"),
        ("transaction_id,payer,payee,amount\n", "{n},{i},{j},{w}"),
        ("txId,timestamp,sender_account,receiver_account\n", "{n}00,{t},{i},{j}"),
        ("id,user_id,friend_id\n", "{n},{i},{j}"),
        ("rating,citing,cited\n", "{w},{i},{j}"),
        ("von,nach\n", "{i},{j}"),
        ("von,nach,betrag\n", "{i},{j},{w}"),
        ("source,target\n", "{i}.0,{j}"),
        ("% sym unweighted\n% 24 12 12\n", "{i} {j}"),
    ],
)
def test_ends_that_are_numbers_are_never_a_row_number_or_a_time(write, header, pattern):
    text = rows(header, pattern)
    for number in (10, 11, 12):
        text = text.replace(f"{number}.000000000000000000e+00", f"{number / 10}00e+01")
    graph = engine.load_graph(write("e.txt", text))
    assert links(graph) == [(str(i + 1), str(j + 1)) for i, j in PAIRS]


def test_a_node_table_settles_which_columns_are_ends(write):
    edges = write("e.csv", rows("shop,a1,a2,b\n", "s{w},{w}00,{i},{j}"))
    nodes = write("n.csv", "id,age\n" + "".join(f"{n},{20 + n}\n" for n in range(1, 13)))
    assert links(engine.load_graph(edges, nodes)) == [(str(i + 1), str(j + 1)) for i, j in PAIRS]


def test_columns_that_fit_equally_are_a_question_which_the_option_answers(write):
    path = write("e.csv", rows("p,q,r\n", "{a},{b},{b}").replace("ann,", "lee,", 1))
    with pytest.raises(AmbiguousInput, match=r"'p'.*edge_roles=.*--edge-role") as asked:
        engine.load_graph(path)
    question = pickle.loads(pickle.dumps(asked.value)).question
    assert (set(question.candidates), question.preview.columns) == (set("pqr"), list("pqr"))
    assert len(question.preview.rows) == 5
    assert "edge_roles" not in question.text
    graph = engine.load_graph(path, edge_roles={"p": "source", "r": "target"})
    assert graph.report.edge_roles == {"p": "source", "r": "target", "q": "category"}


def table(**columns):
    return pd.DataFrame({name: make(40) for name, make in columns.items()})


def whole(low, high):
    return lambda size: RANDOM.integers(low, high, size)


def one_of(*values):
    return lambda size: RANDOM.choice(values, size)


def fractions(size):
    return RANDOM.normal(5, 1, size).round(2)


def sentences(size):
    return [f"please help me with problem number {row} today" for row in range(size)]


KINDS = one_of("oak", "elm", "ash")


@pytest.mark.parametrize(
    ("frame", "labelled"),
    [
        (table(a=fractions, b=fractions, species=KINDS), 40),
        (table(age=whole(20, 60), score=whole(20, 60), label=KINDS), 40),
        (table(height=whole(150, 190), weight=whole(50, 99)), 0),
        (table(f1=whole(0, 30), f2=whole(0, 30), f3=whole(0, 30), f4=whole(0, 30)), 0),
        (table(q1=one_of("yes", "no"), q2=one_of("yes", "no"), group=KINDS), 40),
        (table(ticket_id=np.arange, customer_id=whole(0, 9), text=sentences, team=KINDS), 40),
        (table(start=one_of("2024-01-02", "2024-03-04"), end=one_of("2024-05-06"), n=fractions), 0),
        (table(id=np.arange, children=whole(0, 4), rooms=whole(1, 6), city=KINDS, x=fractions), 0),
        (table(text=sentences), 0),
    ],
    ids=lambda value: ",".join(value) if isinstance(value, pd.DataFrame) else "",
)
def test_a_table_without_ends_is_one_of_items(write, frame, labelled):
    path = write("t.csv", frame.to_csv(index=False))
    for graph in (engine.load_graph(path), engine.load_graph(nodes=path)):
        assert (graph.ids, len(graph.labels)) == ([str(row) for row in range(40)], labelled)
        assert graph.linked_by_likeness
        assert graph.num_edges


@pytest.mark.parametrize("header", ["smiles,active", "structure,active"])
def test_molecules_never_become_one_small_graph(write, header):
    path = write("m.csv", f"{header}\nCC(=O)O,1\nc1ccccc1,0\nCCN(C)C,1\nC=CC,0\n")
    try:
        assert len(engine.load_graphs(path)) == 4
    except engine.InputError as error:
        assert "SMILES" in str(error)


MATRIX = pd.DataFrame(
    [[0, 2, 0, 0, 1], [2, 0, 1, 0, 0], [0, 1, 0, 0, 0], [0, 0, 0, 0, 0], [1, 0, 0, 0, 0]],
    index=NAMES[:5],
    columns=NAMES[:5],
)


@pytest.mark.parametrize(
    "text",
    [
        MATRIX.to_csv(),
        MATRIX.to_csv(sep=";", index_label="name"),
        MATRIX.to_csv(sep=" ", index_label=False),
        MATRIX.to_csv(index=False),
        MATRIX.replace(0, "").to_csv(),
        MATRIX[NAMES[4::-1]].to_csv(),
        MATRIX.to_csv(header=False),
        MATRIX.assign(who=MATRIX.index, team=list("xyxyx")).to_csv(index=False),
        MATRIX.astype(float).to_csv(header=False, index=False, sep=" "),
        pd.DataFrame(MATRIX.to_numpy()).to_csv(),
        pd.DataFrame(MATRIX.to_numpy()).to_csv(index=False),
    ],
)
def test_an_adjacency_matrix_with_or_without_names(write, text):
    graph = engine.load_graph(write("m.csv", text))
    assert graph.adjacency.toarray().tolist() == MATRIX.to_numpy().tolist()


def test_incidence_matrices_of_both_sorts(write):
    by_edge = engine.load_graph(
        write("m.csv", ",e1,e2,e3\na,-1,0,1\nb,1,-1,0\nc,0,1,-1\nd,0,0,0\n")
    )
    assert (links(by_edge), len(by_edge)) == ([("a", "b"), ("b", "c"), ("c", "a")], 4)
    by_event = engine.load_graph(write("m.csv", ",gala,fair\nann,1,1\nbob,1,0\ncy,1,0\ndi,0,0\n"))
    assert (len(by_event), by_event.num_edges) == (6, 4)
    assert by_event.attributes.table["kind"].tolist() == ["row"] * 4 + ["column"] * 2


@pytest.mark.parametrize(
    "text", ["a b c d\nb c\nc d\nd\n", "a,b,c,d\nb,c\nc,d\n", "a: b c d\nb: c\nc: d\n"]
)
def test_an_adjacency_list_in_a_plain_text_file(write, text):
    assert len(links(engine.load_graph(write("g.txt", text)))) == 5


def test_weights_that_start_far_down_cost_no_row(write):
    lines = [f"n{row} n{row + 1}" + " 2" * (row > 300) for row in range(400)]
    graph = engine.load_graph(write("e.txt", "\n".join(lines)))
    assert (graph.num_edges, graph.adjacency.max()) == (400, 2)


@pytest.mark.parametrize("time", ["{t}", "{t}000", "202401{n:02}", "2024-01-{n:02}", "{n}0"])
def test_a_time_is_a_column_of_the_edges_and_no_weight(write, time):
    graph = engine.load_graph(write("e.txt", rows("", "{a} {b} " + time)))
    assert graph.adjacency.max() == 1
    assert graph.edges.attributes.columns("number", "date") == ["column 3"]


def test_the_header_can_be_told(write):
    path = write("e.csv", "zed,yan\na,b\nb,c\nc,a\n")
    guessed = engine.load_graph(path)
    assert (guessed.num_edges, "'zed', 'yan'" in str(guessed.report)) == (3, True)
    assert engine.load_graph(path, header=False).num_edges == 4


def test_a_row_with_a_cell_too_many_is_refused(write):
    nodes = write("n.csv", "id,title,class\na,One,x\nb,Two, three,y\nc,Four,x\n")
    with pytest.raises(engine.InputError, match="row 3 has more cells"):
        engine.load_graph(write("e.csv", "source,target\na,b\n"), nodes)


def test_a_stray_quote_is_refused_and_text_of_several_lines_is_not(write):
    edges = write("e.csv", "source,target\n1,2\n")
    with pytest.raises(engine.InputError, match="row 2: a quotation mark"):
        engine.load_graph(edges, write("n.csv", 'id,t,class\n1,"Deep,a\n2,Join,b\n3,end",b\n'))
    graph = engine.load_graph(edges, write("n.csv", 'id,t\n1,"Hi,\nI lost it"\n2,Join\n'))
    assert graph.attributes.table["t"][0] == "Hi,\nI lost it"


RATINGS = "userId,movieId,rating\n1,1,4\n1,2,5\n2,1,3\n3,2,2\n"


def test_two_kinds_of_node_have_their_own_ids_tables_and_labels(write):
    graph = engine.load_graph(
        write("r.csv", RATINGS),
        nodes=[
            write("a.csv", "movieId,year\n1,1995\n2,2001\n9,1980\n"),
            write("users.csv", "id,age\n1,30\n2,41\n"),
        ],
        labels=write("l.csv", "userId,class\n1,fan\n3,critic\n"),
    )
    assert graph.ids == ["movie:1", "movie:2", "movie:9", "user:1", "user:2", "user:3"]
    assert graph.labels == {"user:1": "fan", "user:3": "critic"}
    assert graph.attributes.table["kind"].tolist() == ["movie"] * 3 + ["user"] * 3
    assert graph.attributes.columns(*FEATURE_ROLES) == ["year", "age", "kind"]
    assert graph.attributes.table["age"].notna().tolist() == [False] * 3 + [True, True, False]


def test_kinds_are_asked_about_where_names_do_not_settle_them(write):
    path = write("r.csv", RATINGS.replace("userId,movieId", "drug_id,gene_id"))
    with pytest.raises(AmbiguousInput, match=r"'drug_id' and 'gene_id'.*node_kinds"):
        engine.load_graph(path)
    assert [len(engine.load_graph(path, node_kinds=count)) for count in (1, 2)] == [3, 5]
    assert len(engine.load_graph(write("out.k", "% bip unweighted\n1 1\n1 2\n2 1\n"))) == 4


def test_one_point_zero_is_one_unless_a_node_table_lists_both(write):
    edges = write("e.csv", "source,target\n1.0,2\n1,3\n1e+05,3\n")
    assert engine.load_graph(edges).ids == ["1", "2", "3", "100000"]
    assert len(engine.load_graph(edges, write("n.csv", "id\n1\n1.0\n"))) == 5
    floats = write("n.csv", "id,class\n2.0,x\n3.0,y\n")
    for part in ("nodes", "labels"):
        assert engine.load_graph(edges, **{part: floats}).labels == {"2": "x", "3": "y"}


def test_the_id_is_the_column_that_matches_and_not_the_row_number(write):
    edges = write("e.csv", "source,target\n0,1\n1,2\n")
    graph = engine.load_graph(edges, write("n.csv", ",member,class\n0,2,x\n1,0,y\n2,1,y\n"))
    assert graph.labels == {"2": "x", "0": "y", "1": "y"}
    by_row = engine.load_graph(edges, write("n.csv", "size,class\n7.5,x\n1.5,y\n2.5,y\n"))
    assert by_row.labels == {"0": "x", "1": "y", "2": "y"}


def staff(size=300, /, **columns):
    y = np.arange(size) % 3
    frame = pd.DataFrame({"id": range(size), "age": RANDOM.integers(20, 60, size)})
    frame = frame.assign(**{name: make(y) for name, make in columns.items()})
    edges = pd.DataFrame({"source": range(size), "target": np.roll(range(size), 1)})
    return edges, pd.read_csv(io.StringIO(frame.to_csv(index=False)), dtype=str)


def words(y):
    return np.array(["sales", "lab", "support"])[y]


def nearly(y):
    return np.where(np.arange(len(y)) % 20, y, (y + 1) % 3)


def test_the_class_under_another_spelling_is_left_out_and_a_strong_feature_stays():
    dummies = {f"d{k}": lambda y, k=k: 1 * (y == k) for k in range(3)}
    edges, nodes = staff(topic=words, code=lambda y: 10 * y + 5, strong=nearly, **dummies)
    graph = engine.load_graph(edges, nodes)
    assert graph.attributes.columns(*FEATURE_ROLES) == ["age", "strong"]
    assert "'code' is left out" in str(graph.report)
    assert (
        engine.load_graph(edges, nodes, roles={"code": "number"}).report.roles["code"] == "number"
    )


def test_a_column_that_answers_the_given_labels_is_left_out_unless_chance_explains_it():
    edges, nodes = staff(dept=lambda y: y + 7, flag=lambda y: RANDOM.integers(0, 2, len(y)))

    def features(count):
        labels = dict(enumerate(words(np.arange(count) % 3)))
        return engine.load_graph(edges, nodes, labels).attributes.columns(*FEATURE_ROLES)

    assert features(15) == ["age", "flag"]
    assert features(3) == ["age", "dept", "flag"]


def test_a_place_is_a_feature_and_a_layout_is_not():
    place = {"x": lambda y: RANDOM.random(len(y)), "y": lambda y: RANDOM.random(len(y))}
    assert engine.load_graph(*staff(**place)).attributes.columns("number") == ["age", "x", "y"]
    drawn = staff(**place, size=lambda y: y + 1, color=lambda y: "#aa00ff")
    assert engine.load_graph(*drawn).attributes.columns(*FEATURE_ROLES) == ["age"]


@pytest.mark.parametrize(
    ("values", "classes"),
    [
        (["-1", "0", "1"], {"0", "1"}),
        (["-1", "1", "1"], {"-1", "1"}),
        (["-1.0", "0.0", "1"], {"0", "1"}),
        (["Unknown", "a", "UNLABELED"], {"a"}),
        (["0.13", "2.5", "7.25"], set()),
    ],
)
def test_class_values_mean_the_same_for_nodes_and_for_graphs(values, classes):
    edges = pd.DataFrame({"source": ["0", "1", "2"], "target": ["1", "2", "0"]})
    graph = engine.load_graph(edges, pd.DataFrame({"id": ["0", "1", "2"], "class": values}))
    graphs = engine.load_graphs(edges.assign(graph_id=["g", "h", "i"], y=values))
    assert set(graph.labels.values()) == set(graphs.labels.values()) == classes
    assert graphs.edge_attributes.columns(*FEATURE_ROLES) == []


def test_unknown_can_be_a_class_and_near_twins_get_a_note():
    edges, nodes = staff(3, topic=lambda y: ["unknown", "sales", "sales."])
    graph = engine.load_graph(edges, nodes.rename(columns={"topic": "class"}), no_class=[])
    assert len(graph.labels) == 3
    assert "('sales', 'sales.')" in str(graph.report)


def test_three_whole_measurements_of_unknown_names_are_a_question():
    frame = table(sepal=whole(10, 25), petal=whole(10, 25), stem=whole(10, 25))
    with pytest.raises(AmbiguousInput):
        engine.load_graph(frame)


def test_an_edge_index_with_names_for_its_rows(write):
    graph = engine.load_graph(write("e.csv", "source,0,1,2,3,4\ntarget,1,2,3,4,0\n"))
    assert (len(graph), graph.num_edges) == (5, 5)


def test_padding_in_json_splits_no_node_and_an_empty_file_is_refused(write):
    lines = '{"from": " a ", "to": "b"}\n{"from": "a", "to": "c"}\n'
    assert engine.load_graph(write("e.jsonl", lines)).ids == ["a", "b", "c"]
    with pytest.raises(engine.InputError, match="empty"):
        engine.load_graph(write("e.jsonl", ""))
