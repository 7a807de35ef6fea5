"""A small school with simulated learners, for trying the product without any data of one's own."""

from studypath.demo.export import write_school
from studypath.demo.showcase import SHOWCASE

__all__ = ["SHOWCASE", "write_school"]
