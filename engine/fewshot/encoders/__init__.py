"""COLA's encoders, by the name that the `encoder` setting gives."""

from engine.fewshot.encoders.encoder import Encoder
from engine.fewshot.encoders.gcn import GCN

ENCODERS: dict[str, type[Encoder]] = {"gcn": GCN}
