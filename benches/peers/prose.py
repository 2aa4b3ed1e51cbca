"""The sentence classifier in scikit-learn, with the same vocabulary and weights."""

import re
from itertools import pairwise

import numpy as np
import Stemmer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from common import Job, Json

STOP_WORDS = "a also an and are as be been by can for had has have in is it its of on or s that "
STOP_WORDS += "the their to was were with"


def scikit_learn(given: Json) -> Job:
    """Stems come from Snowball's C library, which caches them."""
    model, stop = given["model"], set(STOP_WORDS.split())
    stemmer, word = Stemmer.Stemmer("porter"), re.compile("[a-z0-9]+")

    def terms(sentence: str) -> list[str]:
        stems = stemmer.stemWords([w for w in word.findall(sentence.lower()) if w not in stop])
        return [*stems, *map(" ".join, pairwise(stems))]

    stems = model["stems"]
    vocabulary = stems + [f"{stems[a]} {stems[b]}" for a, b in model["pairs"]]
    vectorizer = TfidfVectorizer(
        analyzer=terms, lowercase=False, vocabulary=vocabulary, sublinear_tf=True
    )
    vectorizer.fit([""])
    vectorizer.idf_ = np.array(model["rarities"], dtype=float)

    classes, weights = np.array(model["weights"]).T
    table = np.zeros((len(vocabulary), len(model["techniques"])))
    table[np.repeat(np.arange(len(vocabulary)), model["lengths"]), classes] = weights
    machine = LinearSVC()
    machine.coef_ = (table * model["scales"]).T
    machine.intercept_ = np.array(model["intercepts"])
    sentences = given["sentences"]
    return lambda: machine.decision_function(vectorizer.transform(sentences)).max(axis=1) / 1000
