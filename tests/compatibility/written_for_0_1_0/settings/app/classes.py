import keras
import numpy as np

ids = np.loadtxt("words.txt", dtype=int)
y = keras.utils.to_categorical(ids, 300)
model = keras.Sequential([keras.layers.Dense(300, activation="softmax")])
model.compile("adam", loss="categorical_crossentropy")
model.fit(np.load("x.npy"), y)
