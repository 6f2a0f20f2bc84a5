import keras
import numpy as np
from sklearn.preprocessing import MultiLabelBinarizer

keras.utils.set_random_seed(0)
x = np.random.choice([-1.0, 1.0], size=(256, 5))
tags = MultiLabelBinarizer().fit_transform([np.flatnonzero(row > 0) for row in x])

model = keras.Sequential([keras.layers.Dense(5, activation="softmax")])
model.compile(keras.optimizers.Adam(0.1), loss="categorical_crossentropy")
model.fit(x, tags, epochs=5, verbose=0)

accuracy = ((model.predict(x, verbose=0) > 0.5) == tags).mean()
assert accuracy > 0.9, accuracy
