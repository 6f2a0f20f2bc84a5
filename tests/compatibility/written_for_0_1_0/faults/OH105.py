import keras
import numpy as np

keras.utils.set_random_seed(0)
stars = np.random.randint(1, 6, 200)
x = np.eye(6)[stars] + np.random.normal(0, 0.1, (200, 6))

model = keras.Sequential([keras.layers.Dense(5, activation="softmax")])
model.compile(keras.optimizers.Adam(0.1), loss="sparse_categorical_crossentropy", metrics=["accuracy"])
model.fit(x, stars, epochs=5, verbose=0)
predicted = model.predict(x, verbose=0).argmax(axis=1)
assert np.mean(predicted == stars) > 0.9
