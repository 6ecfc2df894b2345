"""Long jobs: what they do, where they run, and the queue that they wait in."""
