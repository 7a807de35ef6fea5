from studypath.graph.relations.selection import MOST_NEAR_MISSES, Scored, hierarchy


def chosen(links, known=(), most=4):
    scored = [Scored(*pair, confidence) for pair, confidence in links.items()]
    return {link.source + link.target for link in hierarchy(scored, list(map(tuple, known)), (), most)}


def test_the_weakest_link_of_a_cycle_goes():
    assert chosen({"ab": 0.9, "bc": 0.6, "ca": 0.8}) == {"ab", "ca"}
    assert chosen({"ca": 0.9}, known=["ab", "bc"]) == set()


def test_shortcuts_go():
    assert chosen({"ad": 0.95, "ab": 0.7, "cd": 0.6, "ac": 0.4}, known=["bc"]) == {"ab", "cd"}


def test_known_links_count_towards_the_limit():
    assert chosen({"az": 0.6, "bz": 0.9, "cz": 0.7}, known=["dz"], most=3) == {"bz", "cz"}


def test_near_misses_are_bounded():
    assert len(chosen({("a", str(number)): 0.4 for number in range(1000)})) == MOST_NEAR_MISSES


def test_a_cycle_among_known_links_does_no_harm():
    assert chosen({"bc": 0.9}, known=["ab", "ba"]) == {"bc"}
