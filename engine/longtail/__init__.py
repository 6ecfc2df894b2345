"""Long-tailed graph classification: RAHNet, its retriever, splits and evaluation."""
