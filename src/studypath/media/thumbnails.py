"""Small pictures, stored under the hash of their content."""

import hashlib
from io import BytesIO
from pathlib import Path

from PIL import Image

from studypath.data.output import replacing

_SIZE = (480, 480)


def shrink_to_jpeg(picture: Image.Image) -> bytes:
    """The picture itself is shrunk too."""
    picture.thumbnail(_SIZE)
    picture.save(jpeg := BytesIO(), "JPEG", quality=80)
    return jpeg.getvalue()


def save_thumbnail(jpeg: bytes, folder: Path) -> str:
    name = f"{hashlib.sha256(jpeg).hexdigest()[:24]}.jpg"
    with replacing(folder / name) as draft:
        draft.write_bytes(jpeg)
    return name
