"""The network, and what turns its logits into a verdict."""
