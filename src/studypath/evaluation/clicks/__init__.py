"""Click prediction, the protocol of the knowledge-graph papers: is this pair of learner and resource a click?"""
