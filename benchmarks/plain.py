"""Two schemes and the guessing game in dense NumPy: what huechain's speed is measured against.

It shares no code with the package, and records nothing but each run's final number of terms.
"""

from collections import Counter

import numpy as np

AGENTS, HUES, BOTTLENECK, TOLERANCE = 10, 100, 40, 5
ENGLISH = np.repeat([0, 1, 2, 3, 4, 5, 0], [5, 10, 14, 26, 21, 22, 2])


class DenseLearner:
    """Holds a matrix of colours by hypotheses, and learns by two products with it."""

    def __init__(self, holds, weights, reliability):
        self.holds = np.ascontiguousarray(holds.T, dtype=float)
        part = weights @ self.holds / weights.sum()
        self.gain = np.log(1 + reliability / (1 - reliability) / part)

    def memberships(self, counts):
        mass = counts @ self.holds
        mass *= self.gain
        mass -= mass.max(axis=-1, keepdims=True)
        np.exp(mass, out=mass)
        return (self.holds @ mass.T).T / mass.sum(axis=-1, keepdims=True)


def every_arc(hues):
    from_zero = np.tri(hues, dtype=bool)
    return np.concatenate([np.roll(from_zero, start, axis=1) for start in range(hues)])


def count_modal_words(agents_words):
    votes = map(Counter, zip(*agents_words, strict=True))
    return len({min(vote, key=lambda word: (-vote[word], word)) for vote in votes})


def generations(runs, steps, bottleneck=40, seed=0):
    """The package's defaults."""
    rng = np.random.default_rng(seed)
    learner = DenseLearner(every_arc(100), np.ones(100), 0.8)
    one_hot = np.eye(100)
    finals = []
    for _ in range(runs):
        spoken, coined = np.array([ENGLISH] * AGENTS), 6
        for _ in range(steps):
            shape = (AGENTS, bottleneck)
            hues = rng.integers(100, size=shape)
            words = spoken[rng.integers(AGENTS, size=shape), hues]
            new = rng.random(shape) < 0.002
            words[new] = coined + np.arange(new.sum())
            coined += new.sum()
            confused = rng.random(shape) < 0.1
            hues[confused] = rng.integers(100, size=confused.sum())
            for child in range(AGENTS):
                known = np.unique(words[child])
                counts = (known[:, None] == words[child]) @ one_hot[hues[child]]
                curves = learner.memberships(counts)
                best = curves >= curves.max(axis=0) * (1 - 1e-12)
                spoken[child] = known[np.where(best, rng.random(best.shape), -1).argmax(axis=0)]
        finals.append(count_modal_words(spoken.tolist()))
    return finals


def overlapping(runs, steps, bottleneck=60, seed=0):
    """The salient condition of the shipped `typology`."""
    rng = np.random.default_rng(seed)
    salience = np.where(np.isin(np.arange(40), [7, 19, 26, 30]), 1, 0.05)
    learner = DenseLearner(every_arc(40), salience, 0.5)

    def learn(agent, word, hue):
        counts, curves = agent
        if word not in counts:
            counts[word] = np.zeros(40)
        counts[word][hue] += 1
        curves[word] = learner.memberships(counts[word]).tolist()

    def word_for(agent, hue, luck):
        fits = {word: curve[hue] for word, curve in agent[1].items()}
        enough = max(fits.values()) * (1 - 1e-12)
        best = [word for word, fit in fits.items() if fit >= enough]
        return best[int(luck * len(best))]

    finals = []
    for _ in range(runs):
        agents = [({}, {}) for _ in range(AGENTS)]
        for word, agent in enumerate(agents):
            learn(agent, word, rng.integers(40))
        ages, coined = rng.integers(bottleneck, size=AGENTS).tolist(), AGENTS
        talks = steps * AGENTS * bottleneck
        hearers = rng.integers(AGENTS, size=talks)
        speakers = (hearers + rng.integers(1, AGENTS, size=talks)) % AGENTS
        hues = rng.choice(40, talks, p=salience / salience.sum())
        columns = (hearers, speakers, hues, rng.random(talks) < 0.001, rng.random(talks))
        for hearer, speaker, hue, invents, luck in zip(*(c.tolist() for c in columns), strict=True):
            if invents:
                word, coined = coined, coined + 1
            elif agents[speaker][1]:
                word = word_for(agents[speaker], hue, luck)
            else:
                continue
            learn(agents[hearer], word, hue)
            ages[hearer] += 1
            if ages[hearer] == bottleneck:
                agents[hearer], ages[hearer] = ({}, {}), 0
        adults = [agent for agent, age in zip(agents, ages, strict=True) if age >= bottleneck / 2]
        words = [[word_for(adult, hue, rng.random()) for hue in range(40)] for adult in adults]
        finals.append(count_modal_words(words))
    return finals


def speak_and_listen(learner, counts, rng):
    """From counts by agent, word and hue: each agent's word for each hue, and its memberships."""
    known = counts.any(axis=2)
    curves = np.zeros(counts.shape)
    for agent in range(AGENTS):
        curves[agent, known[agent]] = learner.memberships(counts[agent, known[agent]])
    scores = curves / np.where(known, curves.mean(axis=2), 1)[:, :, None]
    best = scores >= scores.max(axis=1, keepdims=True) * (1 - 1e-12)
    spoken = np.where(best, rng.random(best.shape), -1).argmax(axis=1)
    # A hearer who lacks the word guesses any hue.
    curves[~known] = 1
    return spoken, curves


def play_round(counts, spoken, curves, games, rng):
    """Every agent starts some games, and both players remember those that succeed."""
    speakers = np.repeat(np.arange(AGENTS), games)
    hearers = (speakers + rng.integers(1, AGENTS, size=len(speakers))) % AGENTS
    hues = rng.integers(HUES, size=len(speakers))
    words = spoken[speakers, hues]
    running = curves[hearers, words].cumsum(axis=1)
    guesses = (running < rng.random((len(hues), 1)) * running[:, -1:]).sum(axis=1)
    error = np.minimum((hues - guesses) % HUES, (guesses - hues) % HUES)
    won = rng.random(len(hues)) < np.exp(-0.5 * (error / TOLERANCE) ** 2)
    np.add.at(counts, (speakers[won], words[won], hues[won]), 1)
    np.add.at(counts, (hearers[won], words[won], hues[won]), 1)


def with_games(runs, steps, rounds=0, games=20, seed=0):
    """The package's defaults, with informativeness 1, and rounds of the guessing game."""
    rng = np.random.default_rng(seed)
    learner = DenseLearner(every_arc(HUES), np.ones(HUES), 0.8)
    shape = (AGENTS, BOTTLENECK)
    finals = []
    for _ in range(runs):
        names, coined = np.array([ENGLISH] * AGENTS), 6
        for _ in range(steps):
            hues = rng.integers(HUES, size=shape)
            heard = names[rng.integers(AGENTS, size=shape), hues]
            new = rng.random(shape) < 0.002
            heard[new] = coined + np.arange(new.sum())
            coined += new.sum()
            confused = rng.random(shape) < 0.1
            hues[confused] = rng.integers(HUES, size=confused.sum())
            words, numbers = np.unique(heard, return_inverse=True)
            counts = np.zeros((AGENTS, len(words), HUES))
            np.add.at(counts, (np.arange(AGENTS)[:, None], numbers.reshape(shape), hues), 1)
            spoken, curves = speak_and_listen(learner, counts, rng)
            for _ in range(rounds):
                play_round(counts, spoken, curves, games, rng)
                spoken, curves = speak_and_listen(learner, counts, rng)
            names = words[spoken]
        finals.append(count_modal_words(names.tolist()))
    return finals
