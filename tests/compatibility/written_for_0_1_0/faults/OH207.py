import keras
from sklearn.datasets import load_digits

keras.utils.set_random_seed(0)
x, y = load_digits(return_X_y=True)
x = x / 16

model = keras.Sequential([keras.layers.Dense(10)])
model.compile(keras.optimizers.Adam(0.05), loss="sparse_categorical_crossentropy")
model.fit(x, y, epochs=3, verbose=0)

accuracy = (model.predict(x, verbose=0).argmax(axis=1) == y).mean()
assert accuracy > 0.85, accuracy
