"""The default model in NumPy, from its stored counts and incidents that are already encoded.

It follows the formulas in docs/default-model.md with dense tables, so it also checks the sparse
Rust against them.
"""

import numpy as np

from common import Array, Job, Json, in_batches, one_hot


def log_ratios(counts: Array, strength: float) -> Array:
    """L(C, μ), with a row for each value and a column for each candidate."""
    df = (counts > 0).sum(axis=1, keepdims=True)
    background = (df + 0.5) / (df + 0.5).sum()
    ratios = (counts + strength * background) / ((counts.sum(axis=0) + strength) * background)
    return np.where(df > 0, np.log(ratios), 0)


def unit_columns(matrix: Array) -> Array:
    return np.asarray(matrix / np.maximum(np.linalg.norm(matrix, axis=0), 1e-300))


def smoothed_softmax(scores: Array, epsilon: float) -> Array:
    weights: Array = np.exp(scores - scores.max(axis=-1, keepdims=True))
    weights *= (1 - epsilon) / weights.sum(axis=-1, keepdims=True)
    return np.asarray(weights + epsilon / weights.shape[-1])


def software_table(state: Json) -> Array:
    """What each piece of software adds to each candidate's score."""
    counts = np.zeros((len(state["sightings"]), len(state["candidates"])))
    for row, seen in zip(counts, state["sightings"].values(), strict=True):
        np.add.at(row, [state["incidents"][at][1] for at in seen], 1)
    model = state["parameters"]["model"]["smoothed"]
    df = np.maximum((counts > 0).sum(axis=1, keepdims=True), 1)
    ratios = log_ratios(counts, model["strength"]) / df ** model["discount"]
    return np.asarray(state["parameters"]["scale"] * ratios)


def prior(state: Json, year: int) -> Array:
    def nearness(seen: int | None) -> float:
        return 0.25 if seen is None else float(0.5 ** (abs(seen - year) / 3))

    totals = [0.1 + sum(n * nearness(seen) for seen, n in own) for own in state["years"][:-1]]
    shares = np.array(totals) ** state["exponent"]
    return np.append(shares / shares.sum(), 1)


class Model:
    """The tables. The unknown candidate is the last."""

    def __init__(self, given: Json) -> None:
        techniques, malware, tools, activity = given["model"]["children"]
        self.epsilons = [member["state"]["smooth"] for member in (techniques, malware)]
        state, malware = techniques["children"][0]["state"], malware["children"][0]["state"]
        self.fit_techniques(state)
        self.malware, self.tools = software_table(malware), software_table(tools["state"])
        self.novel = np.array([not seen for seen in malware["sightings"].values()]) * 1.0
        self.novelty = malware["parameters"]["novelty"]

        incidents = given["incidents"]
        priors = {year: prior(activity["state"], year) for year in {i["year"] for i in incidents}}
        self.priors = np.array([priors[incident["year"]] for incident in incidents])
        self.listed = [incident["techniques"] for incident in incidents]
        self.software = [incident["software"] for incident in incidents]
        vocabularies = [state["vocabulary"], malware["sightings"], tools["state"]["sightings"]]
        self.positions = [{name: at for at, name in enumerate(own)} for own in vocabularies]
        self.parents = np.array([self.positions[0][name[:5]] for name in state["vocabulary"]])
        self.encoded = [np.ascontiguousarray(matrix) for matrix in self.encode(slice(None))]

    def encode(self, rows: slice) -> list[Array]:
        """Techniques, those with their parents, malware and tools."""
        x = one_hot(self.listed[rows], self.positions[0])
        plus, (incidents, techniques) = x.copy(), np.nonzero(x > 0)
        plus[incidents, self.parents[techniques]] = 1
        return [x, plus, *(one_hot(self.software[rows], own) for own in self.positions[1:])]

    def fit_techniques(self, state: Json) -> None:
        groups, self.weights = state["groups"], state["weights"]
        sizes = np.array([len(group["reports"]) for group in groups])
        reported, implemented = np.zeros((2, len(state["vocabulary"]), len(groups)))
        reports = np.zeros((len(reported), sizes.sum()))
        starts = np.cumsum(sizes) - sizes
        for at, group in enumerate(groups):
            for offset, report in enumerate(group["reports"]):
                reported[report["techniques"], at] += 1
                reports[report["techniques"], starts[at] + offset] = 1
            for family in group["malware"]:
                implemented[family, at] += 1
        self.active, self.starts = np.flatnonzero(sizes), starts[sizes > 0]
        self.idf = 1 + np.log((1 + len(self.active)) / (1 + (reported > 0).sum(axis=1)))
        idf = self.idf[:, None]
        reports = unit_columns(idf * reports)
        typical = np.zeros_like(reported)
        typical[:, self.active] = np.add.reduceat(reports, self.starts, axis=1) / sizes[self.active]
        profiles = unit_columns(idf * np.log1p(reported + implemented))
        self.reports = idf * reports
        typical = self.weights["typical"] * typical
        self.cosines = idf * (self.weights["profile"] * profiles + typical)
        self.reported = self.weights["reports"] * log_ratios(reported, 400)
        self.implemented = self.weights["malware"] * log_ratios(implemented, 200)

    def attribute(self, sums: list[Array], sizes: list[Array], priors: Array) -> Array:
        """Finishes from the tables' rows summed over one incident, or over each of a batch."""
        reported, implemented, cosines, reports, malware, tools = sums
        given, implied, squares, novel = sizes
        cosines[..., self.active] += self.weights["nearest"] * np.maximum.reduceat(
            reports, self.starts, axis=-1
        )
        scores = reported / given**0.5 + implemented / implied**0.5 + cosines / squares**0.5
        scores *= np.minimum(1, (given / 4) ** 0.75)
        growth = self.weights["unknown_growth"] * np.log1p(given)
        scores[..., -1:] = self.weights["unknown"] + growth
        malware[..., -1:] = self.novelty * (novel > 0)
        pooled: Array = priors * np.exp(tools) * smoothed_softmax(scores, self.epsilons[0])
        pooled *= smoothed_softmax(malware, self.epsilons[1])
        pooled /= pooled.sum(axis=-1, keepdims=True)
        return pooled


def already_encoded(given: Json) -> Job:
    """Less than we do: the incidents become one-hot outside the clock."""
    return batched(given, is_encoded=True)


def batched(given: Json, is_encoded: bool = False) -> Job:
    m = Model(given)

    def work(rows: slice) -> Array:
        encoded = [matrix[rows] for matrix in m.encoded] if is_encoded else m.encode(rows)
        x, plus, malware, tools = encoded
        sums = [x @ m.reported, plus @ m.implemented, plus @ m.cosines, plus @ m.reports]
        sizes = [x.sum(axis=1), plus.sum(axis=1), plus @ m.idf**2, malware @ m.novel]
        sums += [malware @ m.malware, tools @ m.tools]
        return m.attribute(sums, [size[:, None] for size in sizes], m.priors[rows])

    return in_batches(len(m.priors), work)


def one_by_one(given: Json) -> Job:
    m = Model(given)
    incidents = [[np.flatnonzero(row) for row in rows] for rows in zip(*m.encoded, strict=True)]
    squares = m.idf**2

    def work(indices: list[Array], priors: Array) -> Array:
        x, plus, malware, tools = indices
        rows = [m.reported[x], m.implemented[plus], m.cosines[plus], m.reports[plus]]
        rows += [m.malware[malware], m.tools[tools]]
        sizes = [np.array(len(x)), np.array(len(plus)), squares[plus].sum(), m.novel[malware].sum()]
        return m.attribute([table.sum(axis=0) for table in rows], sizes, priors)

    return lambda: np.array([work(*each) for each in zip(incidents, m.priors, strict=True)])
