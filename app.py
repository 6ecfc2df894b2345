"""The entry point on Hugging Face Spaces, and for `python app.py`."""

from app.environment import exit_on_interrupt

with exit_on_interrupt():
    from app.server import build, launch

    demo = build()

if __name__ == "__main__":
    launch(demo)
