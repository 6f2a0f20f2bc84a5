import keras
import numpy as np

ids = np.loadtxt("masks.txt", dtype=int).reshape(-1, 2, 2)
y = keras.utils.to_categorical(ids, 4)
model = keras.Sequential([keras.layers.Conv2D(4, 1, activation="softmax")])
model.compile("adam", loss="categorical_crossentropy")
model.fit(np.load("x.npy"), y)
