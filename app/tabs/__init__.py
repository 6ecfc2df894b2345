"""The four tabs. A handler reads its inputs, calls the engine and returns what to show."""
