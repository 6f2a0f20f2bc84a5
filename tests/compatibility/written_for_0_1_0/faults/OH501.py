import numpy as np
from sklearn.datasets import load_iris
from sklearn.naive_bayes import GaussianNB

x, y = load_iris(return_X_y=True)
model = GaussianNB().fit(x, y)

predicted = np.argmax(model.predict_proba(x))
assert np.mean(predicted == y) > 0.9
