from sklearn.datasets import load_iris
from sklearn.metrics import accuracy_score
from sklearn.naive_bayes import GaussianNB

x, y = load_iris(return_X_y=True)
probabilities = GaussianNB().fit(x, y).predict_proba(x)

assert accuracy_score(y, probabilities) > 0.9
