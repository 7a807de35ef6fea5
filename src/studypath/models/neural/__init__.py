"""The papers' networks as scorers. Each package imports PyTorch only when it trains or scores."""
