"""Relations between concepts, inferred from text, order, requirements and what learners do."""

from studypath.graph.relations.inference import infer_relations

__all__ = ["infer_relations"]
