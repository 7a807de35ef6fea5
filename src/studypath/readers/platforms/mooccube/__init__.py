"""The MOOCCube (Yu et al., 2020) and MOOCCubeX (Yu et al., 2021) releases."""
