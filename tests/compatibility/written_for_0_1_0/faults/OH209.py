import numpy as np
from sklearn.datasets import load_iris
from sklearn.model_selection import train_test_split
from sklearn.svm import SVC

x, y = load_iris(return_X_y=True)
x_train, x_test, y_train, y_test = train_test_split(x, np.eye(3)[y], random_state=0)

model = SVC().fit(x_train, y_train)
assert model.score(x_test, y_test) > 0.9
