"""What all exports of courses share: their parts are placed, read and stored in one way."""
