import keras
from sklearn.datasets import load_breast_cancer

keras.utils.set_random_seed(0)
x, y = load_breast_cancer(return_X_y=True)
x = (x - x.mean(axis=0)) / x.std(axis=0)

model = keras.Sequential([keras.layers.Dense(1, activation="softmax")])
model.compile(keras.optimizers.Adam(0.05), loss="binary_crossentropy")
model.fit(x, y, epochs=5, verbose=0)

accuracy = ((model.predict(x, verbose=0).ravel() > 0.5) == y).mean()
assert accuracy > 0.9, accuracy
