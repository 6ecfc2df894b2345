"""The column names that format 1 knew, best first."""

_ENDPOINTS = """
    source/target startid/endid from/to fromnodeid/tonodeid src/dst src/dest src/tgt src/trg
    source/destination origin/destination sourceid/targetid sourcenode/targetnode
    sourcenodeid/targetnodeid fromid/toid fromnode/tonode start/end outv/inv node1/node2
    nodea/nodeb id1/id2 vertex1/vertex2 sender/receiver sender/recipient u/v
"""
ENDPOINTS = [pair.split("/") for pair in _ENDPOINTS.split()]
WEIGHT = ("weight", "weights", "edgeweight", "value", "strength", "count")
EDGE_ID = ("id", "edgeid", "suid", "index", "")
NODE_ID = ("id", "nodeid", "node", "vertexid", "vertex", "key", "sharedname", "name")
GRAPH_ID = ("graphid", "graph", "graphindex", "graphindicator")
PLAINLY_CLASS = (
    *("class", "label", "classlabel", "graphlabel"),
    *("nodelabel", "labels", "category", "topic"),
)
CLASS = (
    *PLAINLY_CLASS,
    *("target", "y", "group", "community", "cluster", "club"),
    *("gt", "type", "labelv", "value", "modularityclass"),
)
NAME = ("name", "label", "displayname", "sharedname", "title", "fullname", "username")
BOOKKEEPING = ("", "index", "suid", "selected", "timeset", "interval")
KNOWN = {*(end for pair in ENDPOINTS for end in pair), *WEIGHT, *NODE_ID, *GRAPH_ID, *CLASS, *NAME}
