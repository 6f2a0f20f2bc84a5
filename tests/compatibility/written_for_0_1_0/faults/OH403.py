import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

rng = np.random.default_rng(0)
flats = pd.DataFrame({"floor": rng.integers(0, 50, 100)})
has_view = flats["floor"] > 25
flats["floor"] = pd.Categorical(flats["floor"], categories=range(50), ordered=True)

x = pd.get_dummies(flats, columns=["floor"])
score = cross_val_score(LogisticRegression(), x, has_view).mean()
assert score > 0.6
