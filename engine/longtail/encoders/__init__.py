"""Graph encoders, by the name that the `encoder` setting gives.

A new encoder is a file with a subclass of `Encoder`, and an entry in `ENCODERS`.
"""

from engine.longtail.encoders.edge import EdgeEncoder
from engine.longtail.encoders.encoder import Encoder
from engine.longtail.encoders.sage import SageEncoder

ENCODERS: dict[str, type[Encoder]] = {"sage": SageEncoder, "edge": EdgeEncoder}
