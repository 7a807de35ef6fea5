"""The exports of learning platforms, each recognised by its content. `formats.py` lists them."""
