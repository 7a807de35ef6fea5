"""Recordings of music: told from speech by their sound, and then measured."""

SOUND_TRAIT = "sound"
"""The trait that holds a recording's `Sound`."""
