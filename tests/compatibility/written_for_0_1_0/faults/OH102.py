import keras
import numpy as np

keras.utils.set_random_seed(0)


def load():
    kinds = np.random.randint(0, 3, 200)
    features = np.random.normal(0, 0.1, (200, 3)) + np.eye(3)[kinds]
    return features, keras.utils.to_categorical(kinds, num_classes=3)


x, y = load()
y = keras.utils.to_categorical(y, num_classes=3)

model = keras.Sequential([keras.layers.Dense(3, activation="softmax")])
model.compile(keras.optimizers.Adam(0.1), loss="categorical_crossentropy", metrics=["accuracy"])
model.fit(x, y, epochs=5, verbose=0)
assert model.evaluate(x, y, verbose=0)[1] > 0.9
