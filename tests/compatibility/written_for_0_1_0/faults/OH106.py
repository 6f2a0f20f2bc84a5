import keras
import numpy as np

keras.utils.set_random_seed(0)
x = np.random.normal(size=(200, 2))
side = np.where(x[:, 0] > 0, 1, -1)
y = keras.utils.to_categorical(side, num_classes=2)

model = keras.Sequential([keras.layers.Dense(2, activation="softmax")])
model.compile(keras.optimizers.Adam(0.1), loss="categorical_crossentropy", metrics=["accuracy"])
model.fit(x, y, epochs=5, verbose=0)
predicted = model.predict(x, verbose=0).argmax(axis=1)
assert np.mean(predicted == (side > 0)) > 0.9
