"""The peer for slider speed, run as a notebook cell: `interact`, a refit, and a new figure."""

import matplotlib.pyplot as plt
import numpy as np
from ipywidgets import interact
from sklearn.datasets import make_moons
from sklearn.neighbors import KNeighborsClassifier

train = make_moons(200, noise=0.35, random_state=0)
test = make_moons(2000, noise=0.35, random_state=1)
pixels = np.meshgrid(np.linspace(-2, 3, 150), np.linspace(-1.6, 2, 150))
models = {k: KNeighborsClassifier(k).fit(*train) for k in range(1, 101)}
curves = [[1 - model.score(*data) for data in (train, test)] for model in models.values()]


@interact(k=(1, 100))
def redraw(k: int = 10) -> None:
    model = KNeighborsClassifier(k).fit(*train)
    regions = model.predict(np.reshape(pixels, (2, -1)).T).reshape(150, 150)
    _, (picture, errors) = plt.subplots(1, 2, figsize=(9, 4))
    picture.contourf(*pixels, regions, [-0.5, 0.5, 1.5], alpha=0.2)
    picture.contour(*pixels, regions, [0.5], colors="k")
    picture.scatter(*train[0].T, c=train[1], s=16)
    errors.plot(list(models), curves, label=["train", "test"])
    errors.axvline(k, linestyle="--")
    errors.legend()
    plt.show()
