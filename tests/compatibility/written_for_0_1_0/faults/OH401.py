import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

rng = np.random.default_rng(0)
fields = pd.DataFrame({"soil": rng.choice(["clay", "loam", "sand"], 300), "rain": rng.random(300)})
thrives = fields["soil"] == "loam"

fields["soil"] = fields["soil"].map({"clay": 0, "loam": 1, "sand": 2})
assert cross_val_score(LogisticRegression(), fields, thrives).mean() > 0.95
