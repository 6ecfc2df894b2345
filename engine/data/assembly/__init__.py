"""Following a mapping, step by step, from files to a graph. Each step first has it decided."""
