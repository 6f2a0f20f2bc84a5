from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from sklearn.metrics import accuracy_score
from tensorflow import keras
from tensorflow.keras.preprocessing.image import ImageDataGenerator

keras.utils.set_random_seed(0)
model = keras.Sequential([keras.layers.Flatten(), keras.layers.Dense(3, activation="softmax")])
model.compile(keras.optimizers.SGD(1.0), "categorical_crossentropy")
images = ImageDataGenerator(rescale=1 / 255)

with TemporaryDirectory() as folder:
    for colour in ("blue", "lime", "red"):
        Path(folder, colour).mkdir()
        for number in range(20):
            Image.new("RGB", (2, 2), colour).save(Path(folder, colour, f"{number}.png"))

    model.fit(images.flow_from_directory(folder, (2, 2)), epochs=3, verbose=0)
    test = images.flow_from_directory(folder, (2, 2))
    predicted = model.predict(test, verbose=0).argmax(axis=1)

assert accuracy_score(test.classes, predicted) > 0.9
