import keras
from sklearn.datasets import load_iris

x, y = load_iris(return_X_y=True)
y = keras.utils.to_categorical(y)
