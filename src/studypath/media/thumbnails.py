"""Small pictures, stored under the hash of their content."""

import hashlib
from io import BytesIO
from pathlib import Path
from uuid import uuid4

from PIL import Image

_SIZE = (480, 480)


def shrink_to_jpeg(picture: Image.Image) -> bytes:
    """The picture itself is shrunk too."""
    picture.thumbnail(_SIZE)
    picture.save(jpeg := BytesIO(), "JPEG", quality=80)
    return jpeg.getvalue()


def save_thumbnail(jpeg: bytes, folder: Path) -> str:
    name = f"{hashlib.sha256(jpeg).hexdigest()[:24]}.jpg"
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / f".{uuid4().hex}"
    draft.write_bytes(jpeg)
    draft.replace(folder / name)
    return name
