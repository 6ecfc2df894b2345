"""What a ZeroGPU server must do without starting CUDA itself, with a job after each part."""

from benchmarks.serving import Visitor

QUICK = "steps: 5"


def train(visitor, tab, **fields):
    shown = visitor.train(tab, **fields)
    assert "Finished" in shown[f"{tab}-status"], shown[f"{tab}-status"]
    return shown


def label_two_nodes(visitor):
    visitor.act(visitor.dataset(), "label", row=0, name="lost card")
    shown = visitor.act(visitor.dataset(), "label", row=1, name="late payment")
    assert 'data-labels="2"' in shown["hand"]


def tour(server, folder):
    visitor = Visitor(server)

    visitor.choose("Cora")  # its reader imports PyG
    train(visitor, "nodes", recipe="paper", changes=QUICK)
    label_two_nodes(visitor)  # with the paper's logistic classifier

    things, troubles = ("card", "payment", "loan", "refund"), ("lost", "late", "wrong")
    texts = [f"My {thing} was {trouble} again today" for thing in things for trouble in troubles]
    edges, nodes = folder / "edges.csv", folder / "nodes.csv"
    edges.write_text("source,target\n" + "".join(f"n{i},n{i + 1}\n" for i in range(len(texts) - 1)))
    nodes.write_text("id,text\n" + "".join(f"n{i},{text}\n" for i, text in enumerate(texts)))
    visitor.load(edges, nodes)
    train(visitor, "nodes", changes=QUICK)
    label_two_nodes(visitor)  # the sentence model reads the classes' names

    train(visitor, "graphs", imbalance="100", changes="steps: 2, members: 1, aligned_edges: 4")

    visitor.start("nodes", changes="steps: 100000")
    visitor.wait("nodes", until="of 100,000")
    assert "Stopped" in visitor.send("nodes", "stop")["nodes-status"]
    train(visitor, "nodes", changes=QUICK)
    return visitor
