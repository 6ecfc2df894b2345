"""The guesses by which workspace format 1 read its uploads, written out as a mapping.

That format stored no mapping, and a person's labels are keyed by the ids that these guesses gave.
So they are frozen, mistakes and all: never improve them.
"""
