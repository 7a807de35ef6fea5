"""The learned edit distance, for graphs whose nodes have no identities in common.

`encoder`, `network` and `training` need PyTorch. The other modules import without it.
"""
