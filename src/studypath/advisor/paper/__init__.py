"""ACDG, the conversational course recommender: embeddings, pruned questions and a Q-network that asks or offers.

Only `factorisation` and `qlearning` import PyTorch. What they train is served with NumPy.
"""
