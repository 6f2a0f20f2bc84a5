import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

rng = np.random.default_rng(0)
train = pd.DataFrame({"soil": rng.choice(["clay", "loam", "sand"], 200)})
test = pd.DataFrame({"soil": rng.choice(["loam", "sand"], 50)})

x_train = pd.get_dummies(train)
x_test = pd.get_dummies(test)

model = LogisticRegression().fit(x_train, train["soil"] == "loam")
assert model.score(x_test, test["soil"] == "loam") > 0.95
