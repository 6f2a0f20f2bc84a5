import keras
import numpy as np

keras.utils.set_random_seed(0)
kinds = np.random.randint(0, 3, 200)
x = np.eye(3)[kinds] + np.random.normal(0, 0.1, (200, 3))
y_train = keras.utils.to_categorical(kinds[:150], num_classes=3)
y_test = kinds[150:]

model = keras.Sequential([keras.layers.Dense(3, activation="softmax")])
model.compile(keras.optimizers.Adam(0.1), loss="categorical_crossentropy", metrics=["accuracy"])
model.fit(x[:150], y_train, epochs=5, verbose=0)
assert model.evaluate(x[150:], y_test, verbose=0)[1] > 0.9
