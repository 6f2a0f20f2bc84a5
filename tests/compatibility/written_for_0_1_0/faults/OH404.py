import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

rng = np.random.default_rng(0)
orders = pd.DataFrame({"shop": rng.integers(0, 100, 2000)})
late = orders["shop"] % 2

columns = make_column_transformer((OneHotEncoder(), ["shop"]))
model = make_pipeline(columns, DecisionTreeClassifier(max_depth=4, random_state=0))
score = cross_val_score(model, orders, late).mean()
assert score > 0.45
