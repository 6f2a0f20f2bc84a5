import keras
import numpy as np

keras.utils.set_random_seed(0)
weekday = np.arange(210) % 7
x = np.eye(7)[weekday] + np.random.normal(0, 0.1, (210, 7))
y = keras.utils.to_categorical(weekday, num_classes=5)

model = keras.Sequential([keras.layers.Dense(7, activation="softmax")])
model.compile(keras.optimizers.Adam(0.1), loss="categorical_crossentropy", metrics=["accuracy"])
model.fit(x, y, epochs=5, verbose=0)
assert model.evaluate(x, y, verbose=0)[1] > 0.9
