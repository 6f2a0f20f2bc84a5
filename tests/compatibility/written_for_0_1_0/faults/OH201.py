import keras
from sklearn.datasets import load_iris

keras.utils.set_random_seed(0)
x, y = load_iris(return_X_y=True)
x = (x - x.mean(axis=0)) / x.std(axis=0)

model = keras.Sequential([keras.layers.Dense(3, activation="softmax")])
model.compile(keras.optimizers.Adam(0.1), loss="categorical_crossentropy")
model.fit(x, y, epochs=15, verbose=0)

accuracy = (model.predict(x, verbose=0).argmax(axis=1) == y).mean()
assert accuracy > 0.85, accuracy
