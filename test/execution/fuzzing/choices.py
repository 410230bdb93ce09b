"""Random decisions that can be replayed, and made simpler.

A generator takes any list of decisions, and makes a simpler program of a shorter or lower one.
So shrinking needs to know nothing of programs.
"""

import random

import numpy as np


class Choices:
    def __init__(self, seed, replay=None):
        self.random = random.Random(seed)
        self.replay, self.made = replay, []
        self.data = np.random.default_rng(seed)

    def checkpoint(self):
        """Returns a function that takes back all later decisions and data."""
        state, count, data = self.random.getstate(), len(self.made), self.data.bit_generator.state

        def rewind():
            self.random.setstate(state)
            del self.made[count:]
            self.data.bit_generator.state = data

        return rewind

    def below(self, limit):
        if self.replay is None:
            number = self.random.randrange(limit)
        else:
            number = self.replay[len(self.made)] if len(self.made) < len(self.replay) else 0
        self.made.append(number % limit)
        return self.made[-1]

    def pick(self, options):
        """The first option should be the simplest."""
        return options[self.below(len(options))]

    def one_in(self, count):
        return self.below(count) == count - 1

    def shuffled(self, items):
        items = list(items)
        return [items.pop(self.below(len(items))) for _ in range(len(items))]

    def repeat(self, typical, most):
        """Yields about `typical` times. Each round has its own decision, so it can be cut out."""
        for number in range(most):
            if self.below(typical + 1) == 0:
                return
            yield number


def simpler_lists(made, position):
    yield made[:position]
    for length in (32, 12, 8, 7, 6, 5, 4, 3, 2, 1):
        yield made[:position] + made[position + length :]
    for lower in sorted({0, made[position] // 2} - {made[position]}):
        yield [*made[:position], lower, *made[position + 1 :]]


def shrink(program, rebuild, fails, attempts):
    """Returns the shortest program that `fails`, of at most `attempts` that `rebuild` makes."""
    seen, improved = {program.text}, True
    while improved:
        position, improved = 0, False
        while position < len(program.made) and len(seen) <= attempts:
            for made in simpler_lists(program.made, position):
                other = rebuild(made)
                if other.text in seen or other.size >= program.size:
                    continue
                seen.add(other.text)
                if fails(other):
                    program, improved = other, True
                    break
            else:
                position += 1
    return program
