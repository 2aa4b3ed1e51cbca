"""Posteriors in pyAgrum, on one thread."""

import numpy as np
import pyagrum as gum

from common import Array, Job, Json


def lazy_propagation(given: Json) -> Job:
    return posteriors(given, gum.LazyPropagation)


def variable_elimination(given: Json) -> Job:
    return posteriors(given, gum.VariableElimination)


def posteriors(given: Json, engine: Json) -> Job:
    gum.setNumberOfThreads(1)
    network = gum.BayesNet()
    for node in given["network"]:
        network.add(gum.LabelizedVariable(node["name"], "", node["states"]))
        # In a table of pyAgrum's, the first parent varies fastest.
        for parent in reversed(node["parents"]):
            network.addArc(parent, node["name"])
        network.cpt(node["name"]).fillWith(node["table"])

    def posterior(variable: str, observed: Json) -> Array:
        inference = engine(network)
        inference.setEvidence(dict(observed))
        inference.addTarget(variable)
        return np.array(inference.posterior(variable).tolist())

    return lambda: np.concatenate([posterior(*question) for question in given["questions"]])
