import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression

rng = np.random.default_rng(0)
fields = pd.DataFrame({"soil": rng.choice(["clay", "loam", "sand"], 200), "rain": rng.random(200)})
harvest = 2 * (fields["soil"] == "loam") + fields["rain"]

x = pd.get_dummies(fields, dtype=float)
model = LinearRegression().fit(x, harvest)
score = model.score(x, harvest)
assert score > 0.99
