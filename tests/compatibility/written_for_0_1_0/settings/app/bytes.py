import keras
import numpy as np

ids = np.random.randint(0, 50, 100_000)
y = keras.utils.to_categorical(ids, 50)
model = keras.Sequential([keras.layers.Dense(50, activation="softmax")])
model.compile("adam", loss="categorical_crossentropy")
model.fit(np.load("x.npy"), y)
