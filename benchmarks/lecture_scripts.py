"""Short lectures in which some concepts are only spoken, some only shown and some both.

A model wrote them and listed what each teaches. They also hold filler, asides and terms that are only mentioned.
"""

from typing import NamedTuple

from benchmarks.lecture_studio import Scene


class Script(NamedTuple):
    both: tuple[str, ...]
    spoken: tuple[str, ...]
    shown: tuple[str, ...]
    scenes: list[Scene]


def _scene(title: str, lines: str, said: str, drawing: str | None = None) -> Scene:
    return Scene(title, lines.split(" | "), said.split(" | "), drawing)


SCRIPTS = [
    Script(
        ("hash table", "hash function"),
        ("load factor", "linear probing"),
        ("separate chaining", "bloom filter"),
        [
            _scene(
                "Hash tables",
                "A hash table stores values under keys | A hash function maps a key to a number | Reading: chapter 4",
                "Okay, good morning everyone. | Today we study the hash table. | A hash table is a structure that "
                "finds a value by its key. | It relies on a hash function. | A hash function turns any key into a "
                "number. | A good hash function spreads things evenly.",
            ),
            _scene(
                "Separate chaining",
                "Separate chaining keeps a list in each slot | With separate chaining, deletion is easy",
                "Here you can see one way out when two things land in the same place. | Another way is linear probing. "
                "| Linear probing means trying the next place until one is free. | Linear probing is fast in practice.",
                "figure",
            ),
            _scene(
                "Bloom filters",
                "A Bloom filter is a compact set of bits | A Bloom filter may wrongly answer yes | Quiz on Friday",
                "So, have a look at this variant at home. | One more thing. | The load factor is the share of places "
                "in use. | When the load factor gets high, we grow the table. | Keep the load factor below one half. "
                "| Next week we move on to binary trees.",
            ),
        ],
    ),
    Script(
        ("photosynthesis", "chlorophyll"),
        ("stomata", "limiting factor"),
        ("calvin cycle", "thylakoid membrane"),
        [
            _scene(
                "Photosynthesis",
                "Photosynthesis turns light into chemical energy | Chlorophyll absorbs red and blue light",
                "Right, let us get started. | Photosynthesis is the process by which plants make sugar from light. | "
                "Photosynthesis begins with chlorophyll. | Chlorophyll is the green pigment in leaves. | Without "
                "chlorophyll nothing would happen.",
            ),
            _scene(
                "Inside the leaf",
                "The thylakoid membrane is where light is captured | Water is split at the thylakoid membrane",
                "The picture shows where this takes place. | But how does the air get in? | Small pores called "
                "stomata let it through. | The stomata close on a hot day. | You can see stomata in the lab tomorrow.",
                "figure",
            ),
            _scene(
                "The Calvin cycle",
                "The Calvin cycle builds sugar from carbon | The Calvin cycle needs no light",
                "This second stage is on the slide, and I will not read it out. | What sets the speed? | A limiting "
                "factor is whatever is in shortest supply. | In winter the limiting factor is often warmth. | We "
                "leave cellular respiration for another day.",
                "chart",
            ),
        ],
    ),
    Script(
        ("demand curve", "market equilibrium"),
        ("opportunity cost", "price ceiling"),
        ("consumer surplus", "price elasticity"),
        [
            _scene(
                "The demand curve",
                "A demand curve links price and quantity | Market equilibrium: no shortage, no excess",
                "Welcome back, I hope you had a nice weekend. | The demand curve shows how much people buy at each "
                "price. | A demand curve slopes down. | Market equilibrium is the point where buyers and sellers "
                "agree. | Prices drift towards market equilibrium.",
                "chart",
            ),
            _scene(
                "Consumer surplus",
                "Consumer surplus is value minus the price paid | Lower prices raise consumer surplus",
                "You know, this area is what buyers gain. | Now suppose the city sets a price ceiling. | A price "
                "ceiling is a legal maximum. | Rent control, for example, is a price ceiling.",
            ),
            _scene(
                "Price elasticity",
                "Price elasticity is how buyers respond | E = (dQ / Q) / (dP / P) | Bread has low price elasticity",
                "Please copy this formula down. | Finally, remember opportunity cost. | Opportunity cost is the best "
                "thing that you give up. | Even this lecture has an opportunity cost. | Monetary policy is not on the "
                "exam.",
            ),
        ],
    ),
    Script(
        ("standard deviation", "normal distribution"),
        ("sampling bias", "null hypothesis"),
        ("confidence interval", "central limit theorem"),
        [
            _scene(
                "The normal distribution",
                "The normal distribution is shaped like a bell | Standard deviation measures its spread",
                "Can you all hear me at the back? | The normal distribution is a bell shaped curve. | Heights follow a "
                "normal distribution. | The standard deviation is the typical distance from the middle. | A small "
                "standard deviation gives a narrow bell.",
                "chart",
            ),
            _scene(
                "Central limit theorem",
                "The central limit theorem describes averages | It holds for large samples | Office hours: Monday",
                "This famous result is why the bell turns up everywhere. | But beware of sampling bias. | Sampling "
                "bias means that some people are more likely to be asked. | More data does not cure sampling bias.",
            ),
            _scene(
                "Confidence intervals",
                "A confidence interval is a range of plausible values | More data narrows a confidence interval",
                "Well, report a range like this one. | We also state a null hypothesis. | The null hypothesis is the "
                "claim that nothing is going on. | We reject the null hypothesis if the data look too strange. | "
                "Linear regression comes later in the term.",
            ),
        ],
    ),
]
