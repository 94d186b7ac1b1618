"""What the numeric models share: a retriever of facts, and a generator of arithmetic programs over them."""
